#include "engine/backbone/product.h"

#include <oneapi/dnnl/dnnl_threadpool.h>

namespace fathom {
namespace {

using Type = dnnl::memory::data_type;

const dnnl::engine& Cpu() {
  static const dnnl::engine kCpu(dnnl::engine::kind::cpu, 0);
  return kCpu;
}

// Each instruction set's number has the bits of those that it includes.
bool Has(dnnl::cpu_isa isa) {
  const auto wanted = static_cast<unsigned>(isa);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

bool HasDotProduct() {
  return Has(dnnl::cpu_isa::avx512_core_vnni) || Has(dnnl::cpu_isa::avx2_vnni);
}

struct Types {
  Type left, right, out;
};

Types TypesOf(Operands operands) {
  if (operands == Operands::kBytes) return {Type::u8, Type::s8, Type::s32};
  const Type real = operands == Operands::kHalves ? Type::bf16 : Type::f32;
  return {real, real, Type::f32};
}

}  // namespace

Operands FastestReals() {
  return Has(dnnl::cpu_isa::avx512_core_bf16) ? Operands::kHalves : Operands::kFloats;
}

int LargestByte() { return HasDotProduct() ? 255 : 127; }

Product::Product(const ProductShape& shape)
    : shape_(shape), by_gemm_(shape.operands == Operands::kBytes && !HasDotProduct()) {
  dnnl_threadpool_interop_set_max_concurrency(1);  // Or the work is cut up for absent threads.
  const Types types = TypesOf(shape.operands);
  const dnnl::memory::dims right_size = {shape.inner, shape.columns};
  right_ = {right_size, types.right, {shape.right.row, shape.right.column}};
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // The library's own is shared.
  plan_ = {Cpu(),
           {{shape.rows, shape.inner}, types.left, {shape.left.row, shape.left.column}},
           {right_size, types.right,
            by_gemm_ ? dnnl::memory::format_tag::ba : dnnl::memory::format_tag::any},
           {{shape.rows, shape.columns}, types.out, dnnl::memory::format_tag::ab},
           attributes};
  kernel_ = dnnl::matmul(plan_);
  const dnnl::reorder::primitive_desc packing(Cpu(), right_, Cpu(), plan_.weights_desc(),
                                              attributes);
  packer_ = dnnl::reorder(packing);
  packer_scratch_ = packing.scratchpad_desc();
}

dnnl::memory Product::Allocate() const { return {plan_.weights_desc(), Cpu()}; }

void Product::PackInto(const void* right, dnnl::memory& packed) const {
  packer_.execute(dnnl::stream(Cpu()), {{DNNL_ARG_FROM, {right_, Cpu(), const_cast<void*>(right)}},
                                        {DNNL_ARG_TO, packed},
                                        {DNNL_ARG_SCRATCHPAD, {packer_scratch_, Cpu()}}});
}

Product::Runner::Runner(const Product& product)
    : product_(product),
      stream_(Cpu()),
      arguments_({{DNNL_ARG_SRC, {product.plan_.src_desc(), Cpu(), nullptr}},
                  {DNNL_ARG_DST, {product.plan_.dst_desc(), Cpu(), nullptr}},
                  {DNNL_ARG_SCRATCHPAD, {product.plan_.scratchpad_desc(), Cpu()}}}) {}

void Product::Runner::Run(const void* left, const dnnl::memory& packed_right, void* out) {
  if (product_.by_gemm_) {
    const ProductShape& shape = product_.shape_;
    const int32_t no_offset = 0;
    dnnl::gemm_u8s8s32('N', 'T', 'F', shape.rows, shape.columns, shape.inner, 1,
                       static_cast<const uint8_t*>(left), shape.left.row, 0,
                       static_cast<const int8_t*>(packed_right.get_data_handle()), shape.inner, 0,
                       0, static_cast<int32_t*>(out), shape.columns, &no_offset);
    return;
  }
  arguments_[DNNL_ARG_SRC].set_data_handle(const_cast<void*>(left));
  arguments_[DNNL_ARG_DST].set_data_handle(out);
  arguments_[DNNL_ARG_WEIGHTS] = packed_right;
  product_.kernel_.execute(stream_, arguments_);
}

}  // namespace fathom
