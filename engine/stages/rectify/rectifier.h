// Turns the image of a calibrated camera into the kind that models learn from: a pinhole's, with
// square pixels. Then it takes the estimate back.
#pragma once

#include <memory>

#include <opencv2/core.hpp>

#include "engine/io/image/image.h"

namespace fathom {

struct LensMaps;

// A Rectifier is cheap to copy and to make, since the maps of recent cameras are cached. For a
// camera without distortion, every method returns its argument's own memory.
class Rectifier {
 public:
  Rectifier() = default;
  // The image has no bars. The methods take any image of its camera and size.
  explicit Rectifier(const Image& image);

  Image Rectify(Image image) const;

  // Takes a map of measured depth to the rectified image. Pixels without a measurement are 0.
  cv::Mat1f RectifyMeasured(const cv::Mat1f& depth_m) const;

  // These take a map of the rectified image, at any resolution, to the image as it was given. An
  // empty map stays empty.
  cv::Mat1f RestoreLogDepth(const cv::Mat1f& log_depth) const;
  cv::Mat1f RestoreUncertainty(const cv::Mat1f& uncertainty) const;
  cv::Mat1f RestoreMask(const cv::Mat1f& mask) const;

 private:
  void Use(std::shared_ptr<const LensMaps> maps);
  cv::Mat1f Restore(const cv::Mat1f& plane, const cv::Mat1f& addend) const;

  std::shared_ptr<const LensMaps> maps_;  // This is null without distortion.
  cv::Size given_size_;                   // These two are sizes of decoded pixels.
  cv::Size rectified_size_;
};

}  // namespace fathom
