// Matrix products of one fixed shape, by oneDNN, on the calling thread.
#pragma once

#include <cstdint>

#include <oneapi/dnnl/dnnl.hpp>

namespace fathom {

enum class Operands : uint8_t {
  kBytes,   // Unsigned on the left, signed on the right; the result is int32.
  kHalves,  // bfloat16; the result is float32.
  kFloats,
};

// The cheapest of kHalves and kFloats on this CPU.
Operands FastestReals();

// The largest unsigned byte that kBytes can take. Without a dot-product instruction, x86 adds
// pairs of products in 16 bits, which 255 would overflow.
int LargestByte();

// How far apart, in values, the rows and the columns of a matrix lie.
struct Steps {
  int64_t row;
  int64_t column = 1;
};

struct ProductShape {
  Operands operands;
  int rows;
  int inner;
  int columns;
  Steps left;
  Steps right;
};

// Immutable, and shared between threads.
class Product {
 public:
  explicit Product(const ProductShape& shape);

  // Room for the right operand, in the order that the kernel reads it.
  dnnl::memory Allocate() const;
  void PackInto(const void* right, dnnl::memory& packed) const;

  // One thread's means of running it.
  class Runner {
   public:
    explicit Runner(const Product& product);

    // `out` has no gaps between its rows.
    void Run(const void* left, const dnnl::memory& packed_right, void* out);

   private:
    const Product& product_;
    dnnl::stream stream_;
    std::unordered_map<int, dnnl::memory> arguments_;
  };

 private:
  ProductShape shape_;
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
