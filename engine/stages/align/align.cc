// The correction is built from coarse to fine. Each level averages the remaining residual in a
// bilateral grid (Chen, Paris and Durand, 2007) over image position and relative depth.
#include "engine/stages/align/align.h"

#include <algorithm>
#include <array>
#include <vector>

#include "engine/base/statistics.h"
#include "engine/simd/matrix.h"

namespace fathom {
namespace {

struct Level {
  int cells;         // The number of cells along each side of the image.
  float depth_step;  // The size of a cell in log depth.
};

constexpr auto kLevels = std::to_array<Level>({{1, 1}, {2, 0.7f}, {4, 0.5f}, {8, 0.35f}});
constexpr float kMaxDepthSpan = 16;
// A residual of this size gets half weight, as in the Cauchy loss.
constexpr float kOutlierResidual = 0.15f;
// A cell gets half of its correction when evidence covers this fraction of its area.
constexpr float kHalfSupport = 0.02f;

class BilateralGrid {
 public:
  BilateralGrid(const cv::Mat1f& shape, Level level)
      : shape_(shape),
        level_(level),
        nearest_(Flat(shape).minCoeff()),
        side_(level.cells + 1),
        sums_(side_ * side_ * (static_cast<int>(kMaxDepthSpan / level.depth_step) + 2)) {}

  void Splat(int pixel, const cv::Vec2f& value) {
    ForCorners(pixel, [&](int corner, float share) { sums_[corner] += share * value; });
  }

  cv::Vec2f Slice(int pixel) const {
    cv::Vec2f value;
    ForCorners(pixel, [&](int corner, float share) { value += share * sums_[corner]; });
    return value;
  }

 private:
  void ForCorners(int pixel, const auto& visit) const {
    const int row = pixel / shape_.cols;
    const float x = (pixel % shape_.cols + 0.5f) * level_.cells / shape_.cols;
    const float y = (row + 0.5f) * level_.cells / shape_.rows;
    const float z = std::min(shape_[0][pixel] - nearest_, kMaxDepthSpan) / level_.depth_step;
    const cv::Vec3i low(static_cast<int>(x), static_cast<int>(y), static_cast<int>(z));
    const cv::Vec3f above(x - low[0], y - low[1], z - low[2]);
    for (int corner = 0; corner < 8; ++corner) {
      const cv::Vec3i step(corner & 1, corner >> 1 & 1, corner >> 2);
      float share = 1;
      for (int axis = 0; axis < 3; ++axis) share *= step[axis] ? above[axis] : 1 - above[axis];
      visit(((low[2] + step[2]) * side_ + low[1] + step[1]) * side_ + low[0] + step[0], share);
    }
  }

  const cv::Mat1f& shape_;
  Level level_;
  float nearest_;
  int side_;
  std::vector<cv::Vec2f> sums_;  // The sums of weighted residuals and of weights.
};

}  // namespace

Alignment Align(const cv::Mat1f& shape, const Evidence& evidence) {
  Alignment alignment{shape.clone(), cv::Mat1f::zeros(shape.size())};
  float* aligned = alignment.log_depth[0];
  const int pixels = shape.total();
  std::vector<int> measured;
  std::vector<float> residuals;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    if (evidence.weight[0][pixel] <= 0) continue;
    measured.push_back(pixel);
    residuals.push_back(evidence.log_depth[0][pixel] - aligned[pixel]);
  }
  if (measured.empty()) return alignment;
  alignment.log_depth += Quantile(residuals, 0.5);

  for (const Level& level : kLevels) {
    BilateralGrid grid(shape, level);
    for (const int pixel : measured) {
      const float residual = evidence.log_depth[0][pixel] - aligned[pixel];
      const float weight = evidence.weight[0][pixel] /
                           (1 + residual * residual / (kOutlierResidual * kOutlierResidual));
      grid.Splat(pixel, {weight * residual, weight});
    }
    const float half_weight = kHalfSupport * pixels / (level.cells * level.cells);
    for (int pixel = 0; pixel < pixels; ++pixel) {
      const cv::Vec2f sums = grid.Slice(pixel);
      aligned[pixel] += sums[0] / (sums[1] + half_weight);
      alignment.support[0][pixel] += sums[1] / (sums[1] + half_weight) / kLevels.size();
    }
  }
  return alignment;
}

}  // namespace fathom
