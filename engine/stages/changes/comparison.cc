// Changing these features requires retraining the detector; see tools/change_detector/README.md.
#include "engine/stages/changes/comparison.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <opencv2/imgproc.hpp>

#include "engine/base/statistics.h"
#include "engine/simd/filter.h"
#include "engine/simd/sample.h"

namespace fathom {
namespace {

constexpr int kMaxViews = 3;
// This offset is added before a logarithm, so that noise in dark regions stays small.
constexpr float kDarkLevel = 12;

template <class Values>
cv::Mat1f Plane(const Eigen::ArrayBase<Values>& values) {
  cv::Mat1f plane(kChangeGrid.size());
  Flat(plane) = values;
  return plane;
}

// Saturates values softly: small ones stay proportional, and large ones approach -1 or 1.
template <class Values>
cv::Mat1f SoftSaturate(const Eigen::ArrayBase<Values>& values, float knee) {
  const Eigen::ArrayXf evaluated = values;
  return Plane(evaluated * (evaluated.square() + knee * knee).rsqrt());
}

cv::Mat1f LogOf(const cv::Mat& bytes) {
  cv::Mat pooled;
  cv::resize(bytes, pooled, kChangeGrid.size(), 0, 0, cv::INTER_AREA);
  pooled.convertTo(pooled, CV_32F, 1, kDarkLevel);
  cv::log(pooled, pooled);
  return pooled;
}

cv::Mat1f Extreme(const cv::Mat1f& plane, cv::MorphTypes side) {
  cv::Mat1f extreme;
  cv::morphologyEx(plane, extreme, side, {});
  return extreme;
}

Eigen::ArrayXf Range(const cv::Mat1f& plane) { return Flat(Extreme(plane, cv::MORPH_GRADIENT)); }

Eigen::ArrayXf Detail(const cv::Mat1f& plane, float sigma) {
  return Flat(plane) - Flat(Blur(plane, sigma));
}

// Estimates a change of exposure or lighting, which adds roughly a constant to log brightness.
float MedianOffset(const cv::Mat1f& from, const cv::Mat1f& to, const Eigen::ArrayXf& valid) {
  std::vector<float> offsets;
  for (int cell = 0; cell < kChangeGrid.cells(); cell += 7) {
    if (valid[cell] > 0) offsets.push_back(to[0][cell] - from[0][cell]);
  }
  return offsets.empty() ? 0 : Quantile(offsets, 0.5);
}

struct WarpedView {
  cv::Mat1f log_grey;
  Eigen::ArrayXf valid;  // 1 where the view saw that surface, and otherwise 0.
};

// Projects each query cell into the stored view and samples its brightness. Unlike a forward Warp,
// this leaves no holes where the depth sensor had no reading.
WarpedView BackwardWarp(const StoredView& stored, const Motion& motion, const Camera& query_camera,
                        const Eigen::ArrayXf& depth_m) {
  const GridGeometry query(query_camera, kChangeGrid);
  const GridGeometry theirs(stored.camera, kChangeGrid);
  const float focal = motion.focal_length * motion.zoom;
  const Eigen::Matrix3f back = motion.rotation.transpose();
  const Eigen::Vector3f origin = -back * motion.translation_m;
  const Eigen::Vector3f along_row = back.col(0) / (query.scale.x * focal);
  constexpr float kHiddenRatio = 1.15f;
  std::array<float, 256> hidden_beyond_m{};
  for (int level = 0; level < hidden_beyond_m.size(); ++level)
    hidden_beyond_m[level] = kHiddenRatio * std::exp(stored.depth.LogDepth(level));

  cv::Mat1f xs(kChangeGrid.size());
  cv::Mat1f ys(kChangeGrid.size());
  WarpedView seen{cv::Mat1f(kChangeGrid.size()), Eigen::ArrayXf(kChangeGrid.cells())};
  for (int y = 0, cell = 0; y < kChangeGrid.height; ++y) {
    const cv::Point2f first = query.Position(0, y) / focal;
    Eigen::Vector3f ray = back * Eigen::Vector3f(first.x, first.y, 1);
    for (int x = 0; x < kChangeGrid.width; ++x, ++cell, ray += along_row) {
      const Eigen::Vector3f point = origin + depth_m[cell] * ray;
      const float scale = motion.focal_length / std::max(point.z(), 1e-3f);
      const cv::Point2f at = theirs.Pixel(point.x() * scale, point.y() * scale);
      const bool inside = at.x >= 0.5f && at.x <= kChangeGrid.width - 1.5f && at.y >= 0.5f &&
                          at.y <= kChangeGrid.height - 1.5f;
      xs(y, x) = inside ? at.x : 0;
      ys(y, x) = inside ? at.y : 0;
      static_assert(kViewGrid.width == 2 * kChangeGrid.width);
      const int pixel =
          static_cast<int>(2 * ys(y, x) + 1) * kViewGrid.width + static_cast<int>(2 * xs(y, x) + 1);
      // A hole is NaN, so it occludes nothing.
      seen.valid[cell] = inside && !(point.z() > hidden_beyond_m[stored.depth.levels[pixel]]);
    }
  }
  SampleBilinear(LogOf(GreyOf(stored)), xs, ys, seen.log_grey);
  return seen;
}

cv::Mat1f RecordedDepth(std::span<const RegisteredView* const> best_first, const Prior& prior) {
  cv::Mat1f recorded = prior.log_depth.clone();
  for (const RegisteredView* view : best_first | std::views::reverse) {
    const float* theirs = view->warp.log_depth[0];
    std::transform(theirs, theirs + kViewGrid.cells(), recorded[0], recorded[0],
                   [](float depth, float other) { return std::isnan(depth) ? other : depth; });
  }
  return PoolCells(recorded, kChangeGrid.size());
}

// Lighting changes brightness far more than hue, so a hue edge is more likely an object's outline.
Eigen::ArrayXf HueEdges(const cv::Mat3b& colour) {
  std::array<cv::Mat1f, 3> channels;
  cv::Mat pooled;
  cv::resize(colour, pooled, kViewGrid.size(), 0, 0, cv::INTER_AREA);
  cv::resize(pooled, pooled, kChangeGrid.size(), 0, 0, cv::INTER_AREA);
  pooled.convertTo(pooled, CV_32F, 1, kDarkLevel);
  cv::split(pooled, channels.data());
  const Eigen::ArrayXf sum = Flat(channels[0]) + Flat(channels[1]) + Flat(channels[2]);
  return Range(Plane(Flat(channels[0]) / sum)) + Range(Plane(Flat(channels[2]) / sum));
}

Matrix AsTokens(const std::array<cv::Mat1f, kChangePlanes>& planes) {
  Matrix tokens(kChangeTokens.cells(), kChangeInputs);
  for (int token = 0; token < kChangeTokens.cells(); ++token) {
    const cv::Point corner = kChangeTokens.Cell(token) * kCellSide;
    float* next = tokens.row(token).data();
    for (const cv::Mat1f& plane : planes) {
      for (int row = 0; row < kCellSide; ++row)
        next = std::copy_n(&plane(corner.y + row, corner.x), kCellSide, next);
    }
  }
  return tokens;
}

}  // namespace

Comparison CompareWithRecording(const Frame& frame, const View& query,
                                std::span<const RegisteredView> views,
                                const Records<StoredView>& view_of_pair, const Prior& prior) {
  std::vector<const RegisteredView*> best;
  for (const RegisteredView& view : views) best.push_back(&view);
  std::ranges::stable_sort(best, std::greater(),
                           [](const RegisteredView* view) { return view->agreement.correlation; });
  best.resize(std::min<int>(best.size(), kMaxViews));
  const cv::Mat1f recorded = RecordedDepth(best, prior);
  const Eigen::ArrayXf depth_m = Flat(recorded).exp();
  const cv::Mat1f now = LogOf(query.grey);

  // Each cell is taken mostly from the view that explains it best.
  Eigen::ArrayXf weights = Eigen::ArrayXf::Zero(kChangeGrid.cells());
  Eigen::ArrayXf differences = weights;
  Eigen::ArrayXf fine_agreement = weights;
  for (const RegisteredView* view : best) {
    const WarpedView seen =
        BackwardWarp(*view_of_pair.At(view->pair), view->fit.motion, query.camera, depth_m);
    const Eigen::ArrayXf agreement = Flat(PoolCells(view->agreement.local, kChangeGrid.size()));
    const float quality = std::pow(view->agreement.correlation / prior.correlation, 8);
    const Eigen::ArrayXf weight = quality * seen.valid * (agreement.square() + 0.05f);
    weights += weight;
    differences +=
        weight * (Flat(now) - Flat(seen.log_grey) - MedianOffset(seen.log_grey, now, seen.valid));
    fine_agreement = fine_agreement.max(agreement);
  }
  const cv::Mat1f difference = Plane(differences / weights.max(1e-9f));
  const cv::Mat1f then = Plane(Flat(now) - Flat(difference));

  const cv::Mat1f detail_now = SoftSaturate(Detail(now, 1.2f), 0.05f);
  const cv::Mat1f detail_then = SoftSaturate(Detail(then, 1.2f), 0.05f);
  const auto local = [](const auto& values) -> Eigen::ArrayXf {
    return Flat(Blur(Plane(values), 1));
  };
  const Eigen::ArrayXf energy_now = local(Flat(detail_now).square());
  const Eigen::ArrayXf energy_then = local(Flat(detail_then).square());
  const Eigen::ArrayXf energy = energy_now + energy_then + 0.03f;
  const Eigen::ArrayXf mismatch = local((Flat(detail_now) - Flat(detail_then)).square());
  // A misalignment of a cell stays within the envelope of the recording's neighbouring values.
  const Eigen::ArrayXf beyond_envelope = (Flat(now) - Flat(Extreme(then, cv::MORPH_DILATE)))
                                             .max(Flat(Extreme(then, cv::MORPH_ERODE)) - Flat(now))
                                             .max(0.0f);
  const Eigen::ArrayXf edges_now = Range(now);
  return {recorded, AsTokens({
                        SoftSaturate(Flat(difference), 0.3f),
                        SoftSaturate(Flat(difference).abs(), 0.2f),
                        SoftSaturate(Range(difference), 0.3f),
                        SoftSaturate(beyond_envelope, 0.1f),
                        Plane(mismatch / energy),
                        Plane(mismatch.sqrt()),
                        Plane((energy_now - energy_then) / energy),
                        Plane(energy.sqrt()),
                        SoftSaturate(edges_now - Range(then), 0.2f),
                        SoftSaturate(edges_now, 0.4f),
                        SoftSaturate(HueEdges(frame.colour), 0.08f),
                        Plane(Flat(now) - 4.6f),
                        Plane(1 - fine_agreement),
                        Plane((weights == 0).cast<float>()),
                        SoftSaturate(Detail(recorded, 4), 0.15f),
                        SoftSaturate(Range(recorded), 0.2f),
                    })};
}

}  // namespace fathom
