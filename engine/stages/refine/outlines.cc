#include "engine/stages/refine/outlines.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"
#include "engine/simd/resize.h"
#include "engine/stages/refine/weighted_median.h"

namespace fathom {
namespace {

// Distances below are in cells of the decoders' grid, and step heights are in log depth.
constexpr float kSeamBlur = 1.6f;  // Hides the seams between tokens.
constexpr int kRampReach = 5;
constexpr float kMinStep = 0.15f;
constexpr float kTrendBlur = 2;

struct Span {
  Span(const cv::Mat1f& plane, int reach) {
    const cv::Mat disc =
        cv::getStructuringElement(cv::MORPH_ELLIPSE, {2 * reach + 1, 2 * reach + 1});
    cv::erode(plane, low, disc);
    cv::dilate(plane, high, disc);
  }

  // Ramps from 0 where the local depth range is under 0.5 * `step` to 1 where over 1.5 * `step`.
  Eigen::ArrayXf Exceeds(float step) const {
    return ((Flat(high) - Flat(low)) / step - 0.5f).max(0.0f).min(1.0f);
  }

  cv::Mat1f low;
  cv::Mat1f high;
};

// Pulls each value towards the closer of its local minimum and maximum. A uniform slope is always
// half-way between them, and is unchanged.
cv::Mat1f Steepen(const cv::Mat1f& plane, const Span& span, float min_step) {
  const Eigen::ArrayXf height = Flat(span.high) - Flat(span.low) + 1e-6f;
  const Eigen::ArrayXf share = (Flat(plane) - Flat(span.low)) / height;
  const Eigen::ArrayXf steeper = share.cube() / (share.cube() + (1 - share).cube());
  cv::Mat1f steepened(plane.size());
  Flat(steepened) = Flat(plane) + (steeper - share) * height * span.Exceeds(min_step);
  return steepened;
}

cv::Mat1f GuidedMedian(const cv::Mat1f& plane, const cv::Mat3b& image, cv::Size cells) {
  return WeightedMedian(ResamplePlane(plane, cells), ResizeImage(image, cells * kMedianCell));
}

}  // namespace

cv::Mat1f FollowOutlines(const cv::Mat1f& log_depth, const cv::Mat3b& image, float edge_strength) {
  const cv::Size grid = log_depth.size();
  // The row-to-row trend is removed, because a floor or a road is steep but is not an outline.
  const cv::Mat1f trend = Blur(PoolCells(log_depth, {1, grid.height}).reshape(1, 1), kTrendBlur)
                              .reshape(1, grid.height);
  const cv::Mat1f smooth = Blur(log_depth - ResizePlane(trend, grid), kSeamBlur);

  // A wide median moves the steps. It would copy a wall's texture into its depth, so it applies
  // only near a step.
  const Span wide(smooth, kRampReach);
  const cv::Mat3b guide = ResizeImage(image, grid * kMedianCell);
  cv::Mat1f moved = PoolCells(GuidedMedian(Steepen(smooth, wide, kMinStep), guide, grid / 2), grid);
  Flat(moved) =
      Flat(smooth) + edge_strength * wide.Exceeds(kMinStep * 2 / 3) * (Flat(moved) - Flat(smooth));
  cv::Mat1f fine = GuidedMedian(Steepen(moved, Span(moved, 2), kMinStep), guide, grid);

  AddToRows(trend, fine);
  return fine;
}

cv::Mat1f EnlargeAlongEdges(const cv::Mat1f& log_depth, const cv::Mat3b& image,
                            int64_t max_pixels) {
  constexpr int kMinCells = 16;
  const double pixels = std::min<double>(image.total(), max_pixels);
  const double scale = std::sqrt(pixels / image.total()) / kMedianCell;
  const cv::Size cells(cvRound(image.cols * scale), cvRound(image.rows * scale));
  if (pixels <= 2.0 * log_depth.total() || std::min(cells.width, cells.height) < kMinCells)
    return log_depth;
  return GuidedMedian(log_depth, image, cells);
}

}  // namespace fathom
