// A picture and its depth to a picture for two eyes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/status.h"
#include "engine/base/view_range.h"

namespace fathom {

// The left eye is on the left, or on top. kRgbd is the image beside its inverse depth, near white.
enum class Layout : uint8_t { kSbs, kHalfSbs, kTb, kHalfTb, kAnaglyph, kRgbd };

inline constexpr auto kLayoutNames =
    std::to_array<std::string_view>({"sbs", "half-sbs", "tb", "half-tb", "anaglyph", "rgbd"});

inline constexpr double kMaxStrengthPercent = 10;

struct StereoOptions {
  Layout layout = Layout::kSbs;
  // The parallax between the nearest and the farthest things, in percent of the width.
  double strength_percent = 2;
  // What lies on the screen: from 0 for the farthest things, to 1 for the nearest.
  double convergence = 0.5;

  absl::Status Check() const;
};

// What is drawn. `depth_m` covers `picture`, at any size.
struct Scene {
  cv::Mat3b image;
  cv::Mat1f depth_m;
  ViewRange range = RangeOf(depth_m);
  cv::Rect picture = {{}, image.size()};  // What is outside stays where it is.

  Scene Resized(cv::Size size) const;
};

cv::Size StereoSize(cv::Size image, Layout layout);

// `out`, which is written to, has the StereoSize, and `options` pass their Check().
void RenderStereoInto(const Scene& scene, const StereoOptions& options, const cv::Mat3b& out);

cv::Mat3b RenderStereo(const Scene& scene, const StereoOptions& options = {});

}  // namespace fathom
