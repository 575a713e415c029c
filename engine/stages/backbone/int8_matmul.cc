#include "engine/stages/backbone/int8_matmul.h"

#include <oneapi/dnnl/dnnl_threadpool.h>

namespace fathom {
namespace {

using Type = dnnl::memory::data_type;
using Order = dnnl::memory::format_tag;

const dnnl::engine& Cpu() {
  static const dnnl::engine kCpu(dnnl::engine::kind::cpu, 0);
  return kCpu;
}

// An instruction set's enum value contains the bits of every set that it includes.
bool Has(dnnl::cpu_isa isa) {
  const auto wanted = static_cast<unsigned>(isa);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

bool HasDotProduct() {
  return Has(dnnl::cpu_isa::avx512_core_vnni) || Has(dnnl::cpu_isa::avx2_vnni);
}

}  // namespace

int LargestByte() { return HasDotProduct() ? 255 : 127; }

Int8Matmul::Int8Matmul(const MatmulShape& shape) : shape_(shape), by_gemm_(!HasDotProduct()) {
  // Without this limit, oneDNN partitions the work for threads that do not exist.
  dnnl_threadpool_interop_set_max_concurrency(1);

  const dnnl::memory::dims right_size = {shape.inner, shape.columns};
  right_ = {right_size, Type::s8, shape.right_is_transposed ? Order::ba : Order::ab};
  dnnl::primitive_attr attributes;
  // oneDNN's own scratchpad is shared between threads, so each Runner supplies one.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  plan_ = {Cpu(),
           {{shape.rows, shape.inner}, Type::u8, Order::ab},
           {right_size, Type::s8, by_gemm_ ? Order::ba : Order::any},
           {{shape.rows, shape.columns}, Type::s32, Order::ab},
           attributes};
  kernel_ = dnnl::matmul(plan_);
  const dnnl::reorder::primitive_desc packing(Cpu(), right_, Cpu(), plan_.weights_desc(),
                                              attributes);
  packer_ = dnnl::reorder(packing);
  packer_scratch_ = packing.scratchpad_desc();
}

dnnl::memory Int8Matmul::Allocate() const { return {plan_.weights_desc(), Cpu()}; }

void Int8Matmul::PackInto(const int8_t* right, dnnl::memory& packed) const {
  packer_.execute(dnnl::stream(Cpu()),
                  {{DNNL_ARG_FROM, {right_, Cpu(), const_cast<int8_t*>(right)}},
                   {DNNL_ARG_TO, packed},
                   {DNNL_ARG_SCRATCHPAD, {packer_scratch_, Cpu()}}});
}

Int8Matmul::Runner::Runner(const Int8Matmul& matmul)
    : matmul_(matmul),
      stream_(Cpu()),
      arguments_({{DNNL_ARG_SRC, {matmul.plan_.src_desc(), Cpu(), nullptr}},
                  {DNNL_ARG_DST, {matmul.plan_.dst_desc(), Cpu(), nullptr}},
                  {DNNL_ARG_SCRATCHPAD, {matmul.plan_.scratchpad_desc(), Cpu()}}}) {}

void Int8Matmul::Runner::Run(const uint8_t* left, const dnnl::memory& packed_right, int32_t* out) {
  if (matmul_.by_gemm_) {
    const MatmulShape& shape = matmul_.shape_;
    const int32_t no_offset = 0;
    dnnl::gemm_u8s8s32('N', 'T', 'F', shape.rows, shape.columns, shape.inner, 1, left, shape.inner,
                       0, static_cast<const int8_t*>(packed_right.get_data_handle()), shape.inner,
                       0, 0, out, shape.columns, &no_offset);
    return;
  }
  arguments_[DNNL_ARG_SRC].set_data_handle(const_cast<uint8_t*>(left));
  arguments_[DNNL_ARG_DST].set_data_handle(out);
  arguments_[DNNL_ARG_WEIGHTS] = packed_right;
  matmul_.kernel_.execute(stream_, arguments_);
}

}  // namespace fathom
