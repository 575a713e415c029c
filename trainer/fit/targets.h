// Turns a sensor's depth into a decoder's target. A sensor's outlines are blurred and misplaced,
// and it measures nothing of the sky, so the decoder must not copy either.
#pragma once

#include "trainer/optimise/depth_loss.h"

namespace fathom {

// `measured` is log depth with NaN holes, and has exact outlines, as a rendering does.
Target ExactTarget(const cv::Mat1f& measured);

// `measured` comes from a sensor. In its holes and around outlines, the target has the shape of
// `guide`, which is what a decoder has already learned to draw. If `guide` is empty, those pixels
// count for little.
Target SensorTarget(const cv::Mat1f& measured, const cv::Mat1f& guide);

}  // namespace fathom
