#include "engine/stages/refine/refine.h"

#include <algorithm>
#include <cmath>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"
#include "engine/simd/resize.h"
#include "engine/stages/refine/outlines.h"
#include "engine/stages/refine/segmentation.h"
#include "engine/stages/refine/weighted_median.h"

namespace fathom {
namespace {

static_assert(kCoarseGrid.width * kMedianCell == kFrameGrid.width);

// Filters with the row-to-row trend removed, since on a floor or a road it is steep and real.
cv::Mat1f MedianAboutTrend(const Frame& frame, const cv::Mat1f& log_depth) {
  const cv::Mat1f coarse = ResamplePlane(log_depth, kCoarseGrid.size());
  const cv::Mat1f trend = PoolCells(coarse, {1, coarse.rows});
  cv::Mat1f refined = WeightedMedian(coarse - ResizePlane(trend, coarse.size()), frame.colour);
  AddToRows(trend, refined);
  return refined;
}

// Draws the matte as finely as the image allows, and adds what later stages did to its coarse
// depth.
cv::Mat1f DrawOutlines(const OutlineOptions& outlines, const cv::Mat3b& image,
                       const cv::Mat1f& log_depth) {
  constexpr int kMinSide = 16;
  const BackboneOutput& decoded = outlines.decoded;
  const double scale = std::sqrt(std::min(1.0, 1.0 * outlines.max_pixels / image.total()));
  const cv::Size size(image.cols * scale, image.rows * scale);
  if (decoded.matte.empty() || size.area() <= decoded.log_depth.total() ||
      std::min(size.width, size.height) < kMinSide)
    return log_depth.clone();
  Matte matte = decoded.matte;
  matte.middle = cv::Mat1f(matte.middle + log_depth - decoded.log_depth);
  // A finer pixel may have a more extreme colour, but it may not leave the range of the depth.
  const auto coarse = Flat(log_depth);
  return Draw(matte, ResizeImage(image, size), {coarse.minCoeff(), coarse.maxCoeff()});
}

}  // namespace

cv::Mat1f Refine(Refinement refinement, const OutlineOptions& outlines, const Frame& frame,
                 const Prior& prior) {
  cv::Mat1f refined;
  if (refinement == Refinement::kSegments) {
    refined =
        AverageBySegment(Segment(frame.colour), ResizePlane(prior.log_depth, kFrameGrid.size()));
  } else if (refinement == Refinement::kOutlines) {
    const cv::Mat1f coarse = ResamplePlane(prior.log_depth, outlines.decoded.log_depth.size());
    refined = outlines.edge_strength
                  ? FollowOutlines(coarse, frame.image.pixels, *outlines.edge_strength)
                  : DrawOutlines(outlines, frame.image.pixels, coarse);
  } else {
    refined = MedianAboutTrend(frame, prior.log_depth);
  }
  // Registered depth already has its edges in place, and filtering would only blunt them. Changed
  // regions are kept too, since a filter could erase a small object.
  if (prior.views > 0) {
    const cv::Mat1f kept =
        prior.changed.empty() ? prior.trust : cv::Mat1f(cv::max(prior.trust, prior.changed));
    Flat(refined) += Flat(ResizePlane(kept, refined.size())) *
                     (Flat(ResizePlane(prior.log_depth, refined.size())) - Flat(refined));
  }
  return refinement == Refinement::kOutlines && outlines.edge_strength
             ? EnlargeAlongEdges(refined, frame.image.pixels, outlines.max_pixels)
             : refined;
}

}  // namespace fathom
