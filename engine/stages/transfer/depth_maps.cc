#include "engine/stages/transfer/depth_maps.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

// Returns the source pixels whose centres fall in cell `index` of `cells`, or else the nearest one.
cv::Range Footprint(int index, int cells, int pixels) {
  const double scale = static_cast<double>(pixels) / cells;
  if (scale < 1) {
    const int nearest = (index + 0.5) * scale;
    return {nearest, nearest + 1};
  }
  return {static_cast<int>(std::lround(index * scale)),
          static_cast<int>(std::lround((index + 1) * scale))};
}

// Returns the values with 0 for a hole, and a mask that is 1 where they were measured.
std::pair<cv::Mat1f, cv::Mat1f> SplitHoles(const cv::Mat1f& log_depth) {
  cv::Mat1f values(log_depth.size());
  cv::Mat1f measured(log_depth.size());
  for (int i = 0; i < log_depth.total(); ++i) {
    measured(i) = !std::isnan(log_depth(i));
    values(i) = measured(i) ? log_depth(i) : 0;
  }
  return {values, measured};
}

float MedianSurface(std::span<float> metres) {
  constexpr float kSameSurface = 0.1f;
  if (metres.empty()) return kHole;
  const auto middle = metres.begin() + metres.size() / 2;
  std::ranges::nth_element(metres, middle);
  float sum = 0;
  int count = 0;
  for (const float depth : metres) {
    if (std::abs(depth - *middle) > kSameSurface * *middle) continue;
    sum += depth;
    ++count;
  }
  return std::log(sum / count);
}

}  // namespace

cv::Mat1f ResampleMeasured(const cv::Mat1f& metres, cv::Size size) {
  cv::Mat1f log_depth(size);
  std::vector<float> measured;
  for (int y = 0; y < size.height; ++y) {
    const cv::Range rows = Footprint(y, size.height, metres.rows);
    for (int x = 0; x < size.width; ++x) {
      const cv::Range columns = Footprint(x, size.width, metres.cols);
      measured.clear();
      for (int row = rows.start; row < rows.end; ++row) {
        std::copy_if(metres[row] + columns.start, metres[row] + columns.end,
                     std::back_inserter(measured), [](float depth) { return depth > 0; });
      }
      log_depth(y, x) = MedianSurface(measured);
    }
  }
  return log_depth;
}

cv::Mat1f ToMetres(const cv::Mat1f& log_depth) {
  cv::Mat1f metres(log_depth.size());
  std::transform(log_depth.begin(), log_depth.end(), metres[0],
                 [](float value) { return std::isnan(value) ? 0 : std::exp(value); });
  return metres;
}

cv::Mat1f PoolMeasured(const cv::Mat1f& log_depth, cv::Size cells) {
  const auto [values, measured] = SplitHoles(log_depth);
  return PoolCells(values, cells) / PoolCells(measured, cells);  // 0 / 0 is a hole.
}

PackedDepth Pack(const cv::Mat1f& log_depth) {
  float nearest = std::numeric_limits<float>::max();
  float farthest = std::numeric_limits<float>::lowest();
  for (const float depth : log_depth) {
    nearest = std::fmin(nearest, depth);
    farthest = std::fmax(farthest, depth);
  }
  PackedDepth packed{.nearest = nearest, .step = std::max((farthest - nearest) / 254, 1e-6f)};
  std::transform(log_depth.begin(), log_depth.end(), packed.levels.begin(), [&](float depth) {
    return std::isnan(depth) ? 0 : 1 + std::lround((depth - nearest) / packed.step);
  });
  return packed;
}

cv::Mat1f Unpack(const PackedDepth& packed) {
  cv::Mat1f log_depth(kViewGrid.size());
  std::ranges::transform(packed.levels, log_depth[0],
                         [&](uint8_t level) { return packed.LogDepth(level); });
  return log_depth;
}

CoarseDepth PackCoarse(const cv::Mat1f& log_depth) {
  const cv::Mat1f pooled = PoolMeasured(log_depth, kCoarseGrid.size());
  CoarseDepth coarse{.mean = PoolMeasured(log_depth, {1, 1})(0)};
  std::transform(pooled.begin(), pooled.end(), coarse.levels.begin(), [](float depth) {
    return std::isnan(depth) ? CoarseDepth::kMissing
                             : cv::saturate_cast<int16_t>(depth / CoarseDepth::kStep);
  });
  return coarse;
}

cv::Mat1f Unpack(const CoarseDepth& coarse) {
  cv::Mat1f log_depth(kCoarseGrid.size());
  std::ranges::transform(coarse.levels, log_depth[0], [](int16_t level) {
    return level == CoarseDepth::kMissing ? kHole : level * CoarseDepth::kStep;
  });
  return log_depth;
}

// NOLINTNEXTLINE(misc-no-recursion): one call for each halving.
cv::Mat1f FillHoles(const cv::Mat1f& weighted, const cv::Mat1f& weights) {
  if (std::all_of(weights[0], weights[0] + weights.total(), [](float w) { return w >= 1; })) {
    return weighted / weights;
  }
  if (weights.total() == 1) return weighted / std::max(weights(0), 1e-30f);

  const cv::Size half((weights.cols + 1) / 2, (weights.rows + 1) / 2);
  cv::Mat1f half_weighted = cv::Mat1f::zeros(half);
  cv::Mat1f half_weights = cv::Mat1f::zeros(half);
  for (int y = 0; y < weights.rows; ++y) {
    for (int x = 0; x < weights.cols; ++x) {
      half_weighted(y / 2, x / 2) += weighted(y, x);
      half_weights(y / 2, x / 2) += weights(y, x);
    }
  }
  cv::Mat1f filled = ResizePlane(FillHoles(half_weighted, half_weights), weights.size());
  for (int i = 0, pixels = filled.total(); i < pixels; ++i) {
    const float missing = std::max(1 - weights[0][i], 0.0f);
    filled[0][i] = (weighted[0][i] + missing * filled[0][i]) / (weights[0][i] + missing);
  }
  return filled;
}

cv::Mat1f FillHoles(const cv::Mat1f& log_depth) {
  const auto [values, measured] = SplitHoles(log_depth);
  return FillHoles(values, measured);
}

}  // namespace fathom
