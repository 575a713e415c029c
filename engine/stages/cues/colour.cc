#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/stages/cues/cues.h"

namespace fathom {
namespace {

constexpr int kStride = 4;  // Colour changes slowly, so 16 pixels stand for a patch.
constexpr int kSide = kPatchSide / kStride;
constexpr int kHueBins = 5;
constexpr int kSaturationBins = 3;

// Converts an sRGB colour to CIE L*, scaled to the range 0 to 1.
class Lightness {
 public:
  Lightness() {
    for (int level = 0; level < 256; ++level) {
      const float value = level / 255.0f;
      linear_[level] =
          value <= 0.04045f ? value / 12.92f : std::pow((value + 0.055f) / 1.055f, 2.4f);
    }
    for (int step = 0; step <= kSteps; ++step) {
      const float luminance = static_cast<float>(step) / kSteps;
      of_luminance_[step] =
          luminance <= 0.008856f ? 9.033f * luminance : 1.16f * std::cbrt(luminance) - 0.16f;
    }
  }

  float Of(const cv::Vec3b& bgr) const {
    return of_luminance_[cvRound(kSteps * (0.0722f * linear_[bgr[0]] + 0.7152f * linear_[bgr[1]] +
                                           0.2126f * linear_[bgr[2]]))];
  }

 private:
  static constexpr int kSteps = 2048;

  std::array<float, 256> linear_{};
  std::array<float, kSteps + 1> of_luminance_{};
};

}  // namespace

Matrix ColourCue(const CueSource& source) {
  static const Lightness kLightness;
  cv::Mat3b samples(kFrameGrid.size() / kStride);
  const auto sampled = [](int x, int y) {
    return cv::Point(x, y) * kStride + cv::Point(1 + y % 2, 1 + x % 2);
  };
  for (int y = 0; y < samples.rows; ++y) {
    for (int x = 0; x < samples.cols; ++x) samples(y, x) = source.colour(sampled(x, y));
  }
  cv::Mat3b converted;
  cv::cvtColor(samples, converted, cv::COLOR_BGR2HSV_FULL);

  Matrix cue = Matrix::Zero(kPatchGrid.cells(), 4 + kHueBins + kSaturationBins);
  for (int y = 0; y < samples.rows; ++y) {
    for (int x = 0; x < samples.cols; ++x) {
      const cv::Vec3b& hsv = converted(y, x);
      auto patch = cue.row(y / kSide * kPatchGrid.width + x / kSide);
      for (int channel = 0; channel < 3; ++channel) patch[channel] += hsv[channel] * (1 / 255.0f);
      patch[3] += kLightness.Of(samples(y, x));
      ++patch[4 + hsv[0] * kHueBins / 256];
      ++patch[4 + kHueBins + hsv[1] * kSaturationBins / 256];
    }
  }
  return cue / (kSide * kSide);
}

}  // namespace fathom
