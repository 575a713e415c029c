#include "engine/stages/register/warp.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/register/warp.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

constexpr int kWidth = kViewGrid.width;
constexpr int kHeight = kViewGrid.height;
// A surface magnified this much was sampled too coarsely to be useful, and is dropped.
constexpr float kMaxMagnification = 4;

// A claim is a z-buffer entry: the top bits of a depth, followed by the source pixel's index. The
// smallest claim is the nearest surface, so a depth test is one `min`.
constexpr int32_t kSourceMask = (1 << 15) - 1;
constexpr int32_t kUnclaimed = INT32_MAX;
static_assert(kViewGrid.cells() <= kSourceMask && kWidth % kLanes == 0);

// Holds the inclusive bounds where each pixel of one stored row lands, and each pixel's claim.
struct Footprints {
  std::array<int32_t, kWidth> left, right, top, bottom, claim;
};

class Projector {
 public:
  Projector(const StoredView& stored, const Motion& motion, const Camera& query_camera)
      : depth_(stored.depth),
        motion_(motion),
        from_(stored.camera, kViewGrid),
        to_(query_camera, kViewGrid) {}

  void Project(int y, Footprints& footprints, float* log_depth) const {
    const Eigen::Matrix3f& r = motion_.rotation;
    const float ray_y = from_.Position(0, y).y / motion_.focal_length;
    const float focal = motion_.focal_length * motion_.zoom;
    for (int x = 0; x < kWidth; x += kLanes) {
      const Floats level = Load(&depth_.levels[y * kWidth + x]);
      const Floats was_m =
          hn::Exp(kF, hn::MulAdd(level - All(1), All(depth_.step), All(depth_.nearest)));
      const Floats ray_x =
          (hn::Iota(kF, x) - All(from_.centre.x)) * All(1 / from_.scale.x / motion_.focal_length);
      const auto moved = [&](int axis) HWY_ATTR {
        const Floats ray = hn::MulAdd(ray_x, All(r(axis, 0)), All(r(axis, 1) * ray_y + r(axis, 2)));
        return hn::MulAdd(ray, was_m, All(motion_.translation_m[axis]));
      };
      const Floats depth_m = moved(2);
      const Floats inverse = All(1) / depth_m;
      const Floats magnification = All(motion_.zoom) * was_m * inverse;
      auto visible = hn::And(hn::And(level > All(0), magnification > All(0)),
                             magnification < All(kMaxMagnification));
      const auto bound = [&](int axis, float centre, float scale, float stretch, int pixels,
                             int32_t* first, int32_t* last) HWY_ATTR {
        const Floats at = hn::MulAdd(moved(axis) * inverse, All(focal * scale), All(centre));
        const Floats reach = hn::Max(magnification * All(0.55f * stretch), All(0.501f));
        const Floats low = hn::Max(hn::Ceil(at - reach), All(0));
        const Floats high = hn::Min(hn::Floor(at + reach), All(pixels - 1));
        visible = hn::And(visible, hn::And(low <= high, hn::IsFinite(at)));
        hn::StoreU(hn::ConvertTo(kI, hn::IfThenElseZero(visible, low)), kI, first + x);
        hn::StoreU(hn::ConvertTo(kI, hn::IfThenElseZero(visible, high)), kI, last + x);
      };
      bound(0, to_.centre.x, to_.scale.x, to_.scale.x / from_.scale.x, kWidth,
            footprints.left.data(), footprints.right.data());
      bound(1, to_.centre.y, to_.scale.y, to_.scale.y / from_.scale.y, kHeight,
            footprints.top.data(), footprints.bottom.data());
      const Ints claim = hn::AndNot(hn::Set(kI, kSourceMask), hn::BitCast(kI, depth_m)) |
                         hn::Iota(kI, y * kWidth + x);
      hn::StoreU(hn::IfThenElse(hn::RebindMask(kI, visible), claim, hn::Set(kI, kUnclaimed)), kI,
                 &footprints.claim[x]);
      Store(hn::Log(kF, hn::IfThenElse(visible, depth_m, All(1))), log_depth + x);
    }
  }

 private:
  const PackedDepth& depth_;
  const Motion& motion_;
  GridGeometry from_;
  GridGeometry to_;
};

void ZBufferEntry(const Footprints& f, int32_t* claims) {
  for (int x = 0; x < kWidth; ++x) {
    const auto claim = [&](int row, int column) {
      claims[row * kWidth + column] = std::min(claims[row * kWidth + column], f.claim[x]);
    };
    // Nearly every footprint is its four corners, which need no branch that would be mispredicted.
    claim(f.top[x], f.left[x]);
    claim(f.top[x], f.right[x]);
    claim(f.bottom[x], f.left[x]);
    claim(f.bottom[x], f.right[x]);
    if (std::max(f.right[x] - f.left[x], f.bottom[x] - f.top[x]) < 2) continue;
    for (int row = f.top[x]; row <= f.bottom[x]; ++row) {
      for (int column = f.left[x]; column <= f.right[x]; ++column) claim(row, column);
    }
  }
}

Warp Splat(const StoredView& stored, const Motion& motion, const Camera& query_camera) {
  const Projector projector(stored, motion, query_camera);
  std::vector<int32_t> claims(kViewGrid.cells(), kUnclaimed);
  cv::Mat1f moved_depth(kViewGrid.size());
  Footprints footprints{};
  for (int y = 0; y < kHeight; ++y) {
    projector.Project(y, footprints, moved_depth[y]);
    ZBufferEntry(footprints, claims.data());
  }
  Warp warp{cv::Mat1f(kViewGrid.size()), cv::Mat1i(kViewGrid.size())};
  for (int i = 0; i < kViewGrid.cells(); i += kLanes) {
    const Ints claim = hn::LoadU(kI, &claims[i]);
    const auto hole = claim == hn::Set(kI, kUnclaimed);
    const Ints source = hn::IfThenZeroElse(hole, claim & hn::Set(kI, kSourceMask));
    hn::StoreU(source, kI, warp.source[0] + i);
    Store(hn::IfThenElse(hn::RebindMask(kF, hole), All(kHole),
                         hn::GatherIndex(kF, moved_depth[0], source)),
          warp.log_depth[0] + i);
  }
  return warp;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

Warp WarpView(const StoredView& stored, const Motion& motion, const Camera& query_camera) {
  FATHOM_DISPATCH(Splat, stored, motion, query_camera);
}

}  // namespace fathom
#endif
