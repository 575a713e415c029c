// Matrix products of one fixed shape, by oneDNN, on the calling thread: unsigned bytes by signed
// ones, giving int32.
#pragma once

#include <cstdint>

#include <oneapi/dnnl/dnnl.hpp>

namespace fathom {

// The largest unsigned byte that a product can take. Without a dot-product instruction, x86 adds
// pairs of products in 16 bits, which 255 would overflow.
int LargestByte();

// The matrices lie in memory row after row, without gaps.
struct MatmulShape {
  int rows;
  int inner;
  int columns;
  bool right_is_transposed;
};

// Immutable, and shared between threads.
class Int8Matmul {
 public:
  explicit Int8Matmul(const MatmulShape& shape);

  // Room for the right operand, in the order that the kernel reads it.
  dnnl::memory Allocate() const;
  void PackInto(const int8_t* right, dnnl::memory& packed) const;

  // One thread's means of running it.
  class Runner {
   public:
    explicit Runner(const Int8Matmul& matmul);

    void Run(const uint8_t* left, const dnnl::memory& packed_right, int32_t* out);

   private:
    const Int8Matmul& matmul_;
    dnnl::stream stream_;
    std::unordered_map<int, dnnl::memory> arguments_;
  };

 private:
  MatmulShape shape_;
  // Without a dot-product instruction, the matmul for bytes is a reference loop, a thousand times
  // slower. The older gemm, which takes the right operand transposed, is fast there.
  bool by_gemm_;
  dnnl::memory::desc right_;
  dnnl::matmul::primitive_desc plan_;
  dnnl::matmul kernel_;
  dnnl::reorder packer_;
  dnnl::memory::desc packer_scratch_;
};

}  // namespace fathom
