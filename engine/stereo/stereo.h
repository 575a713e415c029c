// Renders a stereo image from an image and its depth map.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/status.h"
#include "engine/base/view_range.h"

namespace fathom {

// The left eye's view is on the left or on top. kRgbd puts the image beside its inverse depth, in
// which near is white.
enum class Layout : uint8_t { kSbs, kHalfSbs, kTb, kHalfTb, kAnaglyph, kRgbd };

inline constexpr auto kLayoutNames =
    std::to_array<std::string_view>({"sbs", "half-sbs", "tb", "half-tb", "anaglyph", "rgbd"});

// The other layouts mix or make colours, and so need 8-bit sRGB.
inline bool HasTwoEyes(Layout layout) { return layout <= Layout::kHalfTb; }

inline constexpr double kMaxStrengthPercent = 10;
inline constexpr int kHdrBits = 10;

struct StereoOptions {
  Layout layout = Layout::kSbs;
  // The parallax between the nearest and the farthest things, in percent of the width.
  double strength_percent = 2;
  // Selects the depth that appears on the screen plane, from 0 (farthest) to 1 (nearest).
  double convergence = 0.5;

  absl::Status Check() const;
};

// Holds the input to stereo rendering. `depth_m` covers `picture` and may have any resolution.
struct Scene {
  cv::Mat image;  // It is BGR, in 8 bits or, for HDR, in the low kHdrBits of 16.
  cv::Mat1f depth_m;
  ViewRange range = RangeOf(depth_m);
  cv::Rect picture = {{}, image.size()};  // Pixels outside this region are not shifted.
  // True if the map's outlines are the image's own, to the pixel, as a renderer's or a sensor's
  // are.
  bool exact = false;

  Scene Resized(cv::Size size) const;
};

// Resizes a scene's image, of either type.
cv::Mat ResizePicture(const cv::Mat& image, cv::Size size);

cv::Size StereoSize(cv::Size image, Layout layout);

// Renders into `out`, which must have the image's type and the size StereoSize(). `options` must
// have passed Check().
void RenderStereoInto(const Scene& scene, const StereoOptions& options, const cv::Mat& out);

// Renders inverse depth, with near as white, into 8-bit BGR of the image's size.
void RenderGreyInto(const Scene& scene, cv::Mat out);

cv::Mat RenderStereo(const Scene& scene, const StereoOptions& options = {});

}  // namespace fathom
