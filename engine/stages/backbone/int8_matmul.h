// Multiplies uint8 by int8 matrices of one fixed shape into int32, with oneDNN, on the calling
// thread.
#pragma once

#include <cstdint>

#include <oneapi/dnnl/dnnl.hpp>

namespace fathom {

// Returns the largest value allowed in the left operand. Without a dot-product instruction (VNNI),
// x86 adds pairs of products in 16 bits, which 255 would overflow.
int LargestByte();

// The matrices are row-major and contiguous.
struct MatmulShape {
  int rows;
  int inner;
  int columns;
  bool right_is_transposed;
};

// An Int8Matmul is immutable, and threads may share it.
class Int8Matmul {
 public:
  explicit Int8Matmul(const MatmulShape& shape);

  // Allocates memory for the right operand, in the kernel's packed layout.
  dnnl::memory Allocate() const;
  void PackInto(const int8_t* right, dnnl::memory& packed) const;

  // Runs the multiplication. Each thread needs its own Runner.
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
  // Without a dot-product instruction, oneDNN's int8 matmul is a reference loop, a thousand times
  // slower. Its older gemm, which takes the right operand transposed, is fast on such CPUs.
  bool by_gemm_;
  dnnl::memory::desc right_;
  dnnl::matmul::primitive_desc plan_;
  dnnl::matmul kernel_;
  dnnl::reorder packer_;
  dnnl::memory::desc packer_scratch_;
};

}  // namespace fathom
