#include "engine/refine/refine.h"

#include "engine/refine/segmentation.h"
#include "engine/refine/weighted_median.h"
#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

static_assert(kCoarseGrid.width * kMedianCell == kFrameGrid.width);

// The median leaves out the trend from row to row, which on a floor or a road is steep and real.
cv::Mat1f MedianAboutTrend(const Frame& frame, const cv::Mat1f& log_depth) {
  const cv::Mat1f coarse = ResamplePlane(log_depth, kCoarseGrid.size());
  const cv::Mat1f trend = PoolCells(coarse, {1, coarse.rows});
  cv::Mat1f refined = WeightedMedian(coarse - ResizePlane(trend, coarse.size()), frame.colour);
  Flat(refined) += Flat(ResizePlane(trend, refined.size()));
  return refined;
}

}  // namespace

cv::Mat1f Refine(Method method, const Frame& frame, const Prior& prior) {
  const auto enlarged = [](const cv::Mat1f& plane) {
    return ResizePlane(plane, kFrameGrid.size());
  };
  cv::Mat1f refined = method == Method::kTransfer
                          ? AverageBySegment(Segment(frame.colour), enlarged(prior.log_depth))
                          : MedianAboutTrend(frame, prior.log_depth);
  // Registered depth has its edges in place already, and filtering would only blunt them.
  if (prior.views > 0) {
    Flat(refined) +=
        Flat(enlarged(prior.trust)) * (Flat(enlarged(prior.log_depth)) - Flat(refined));
  }
  return refined;
}

}  // namespace fathom
