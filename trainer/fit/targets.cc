#include "trainer/fit/targets.h"

#include <opencv2/imgproc.hpp>

#include "engine/simd/filter.h"
#include "engine/stages/transfer/depth_maps.h"

namespace fathom {
namespace {

// A filled hole has a small weight, or else the sky could be predicted at any depth.
constexpr float kFilledWeight = 0.01f;
constexpr float kOutlineWeight = 0.15f;
constexpr float kGuidedWeight = 0.2f;

// Marks the pixels around steps. It looks for bends, because a road is steep but is no outline.
cv::Mat1b NearOutlines(const cv::Mat1f& log_depth) {
  constexpr float kBend = 0.03f;
  cv::Mat1b near = cv::abs(log_depth - Blur(log_depth, 1)) > kBend;
  cv::dilate(near, near, cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
  return near;
}

}  // namespace

Target ExactTarget(const cv::Mat1f& measured) {
  Target target{FillHoles(measured), cv::Mat1f::zeros(measured.size())};
  const auto holes = Flat(measured).isNaN();
  if (!holes.all()) Flat(target.weights) = 1 - (1 - kFilledWeight) * holes.cast<float>();
  return target;
}

Target SensorTarget(const cv::Mat1f& measured, const cv::Mat1f& guide) {
  Target target = ExactTarget(measured);
  const cv::Mat1b holes = target.weights < 1;
  const cv::Mat1b outlines = NearOutlines(target.log_depth);
  if (guide.empty()) {
    target.weights.setTo(kOutlineWeight, outlines & ~holes);
    return target;
  }
  const cv::Mat1b doubtful = holes | outlines | NearOutlines(guide);
  if (!cv::hasNonZero(~doubtful)) return target;
  cv::Mat1f correction = measured - guide;
  correction.setTo(kHole, doubtful);
  target.log_depth = guide + FillHoles(correction);
  target.weights.setTo(kGuidedWeight, doubtful);
  return target;
}

}  // namespace fathom
