// Short names for Highway's float vectors. Included once for each instruction set, after
// <hwy/foreach_target.h>, hence the toggling guard.
#if defined(FATHOM_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FATHOM_LANES_INL_H_
#undef FATHOM_LANES_INL_H_
#else
#define FATHOM_LANES_INL_H_
#endif

#include <algorithm>
#include <array>

#include <hwy/highway.h>

// Calls the best version of `function` that this CPU supports, and returns its result.
#define FATHOM_DISPATCH(function, ...) \
  HWY_EXPORT_T(Versions, function);    \
  return HWY_DYNAMIC_DISPATCH_T(Versions)(__VA_ARGS__)

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Vectors have at most 16 lanes, so they evenly divide any row whose width is a multiple of 16.
inline constexpr hn::CappedTag<float, 16> kF;
inline constexpr hn::RebindToSigned<decltype(kF)> kI;
inline constexpr hn::Rebind<uint8_t, decltype(kF)> kBytes;
inline constexpr int kLanes = hn::MaxLanes(kF);
using Floats = hn::Vec<decltype(kF)>;
using Ints = hn::Vec<decltype(kI)>;

HWY_INLINE Floats All(float value) { return hn::Set(kF, value); }
HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kF, from); }
HWY_INLINE Floats Widen(hn::Vec<decltype(kBytes)> bytes) {
  return hn::ConvertTo(kF, hn::PromoteTo(kI, bytes));
}
HWY_INLINE Floats Load(const uint8_t* from) { return Widen(hn::LoadU(kBytes, from)); }
HWY_INLINE std::array<Floats, 3> LoadBgr(const uint8_t* from) {
  std::array<hn::Vec<decltype(kBytes)>, 3> bytes;
  hn::LoadInterleaved3(kBytes, from, bytes[0], bytes[1], bytes[2]);
  return {Widen(bytes[0]), Widen(bytes[1]), Widen(bytes[2])};
}
HWY_INLINE void Store(Floats value, float* to) { hn::StoreU(value, kF, to); }

HWY_INLINE Floats Lerp(Floats from, Floats to, Floats share) {
  return hn::MulAdd(to - from, share, from);
}

// Returns the start of the vector that covers `x`. The last vector of a row steps back to end with
// the row, so a row needs at least 16 floats and cannot be processed in place.
HWY_INLINE int ClampVectorStart(int x, int width) { return std::min(x, width - kLanes); }

}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
