// Chooses the rectified view of a camera, and maps its points to the given image's and back.
#pragma once

#include <memory>

#include <opencv2/core.hpp>

#include "engine/base/camera.h"

namespace fathom {

// Each plane is a coarse lattice whose outer nodes lie on an image's edges. Positions are fractions
// of an image's width or height, so the maps serve every resolution.
struct LensMaps {
  Camera camera;  // This pinhole describes the rectified image.

  // These cover the rectified image, and hold positions in the given one.
  cv::Mat1f given_x;
  cv::Mat1f given_y;

  // The others cover the given image. Positions may lie outside the rectified image.
  cv::Mat1f rectified_x;
  cv::Mat1f rectified_y;
  cv::Mat1f log_correction;  // This turns the pinhole's log depth into the true camera's.
  cv::Mat1f uncertainty;     // This is added where depth is extrapolated or corrected.
};

// Returns the maps for a camera with distortion. The view is the largest upright rectangle that the
// image fills, or the fraction `part` of it. This function is thread-safe.
std::shared_ptr<const LensMaps> LensMapsOf(const Camera& camera,
                                           const cv::Rect2d& part = {0, 0, 1, 1});

}  // namespace fathom
