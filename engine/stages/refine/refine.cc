#include "engine/stages/refine/refine.h"

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"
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

}  // namespace

cv::Mat1f Refine(Refinement refinement, const OutlineOptions& outlines, const Frame& frame,
                 const Prior& prior) {
  cv::Mat1f refined;
  if (refinement == Refinement::kSegments) {
    refined =
        AverageBySegment(Segment(frame.colour), ResizePlane(prior.log_depth, kFrameGrid.size()));
  } else if (refinement == Refinement::kOutlines) {
    refined = FollowOutlines(ResamplePlane(prior.log_depth, outlines.decoder_size),
                             frame.image.pixels, outlines.edge_strength);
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
  return refinement == Refinement::kOutlines
             ? EnlargeAlongEdges(refined, frame.image.pixels, outlines.max_pixels)
             : refined;
}

}  // namespace fathom
