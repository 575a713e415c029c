// The fixed resolutions that the pipeline works at. Each grid covers the whole image, whatever its
// shape, so a request costs the same at every aspect ratio.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

struct Grid {
  int width;
  int height;

  constexpr int cells() const { return width * height; }
  cv::Size size() const { return {width, height}; }
  cv::Point Cell(int index) const { return {index % width, index / width}; }
};

inline constexpr Grid kFrameGrid{320, 240};  // Used for descriptors and depth refinement.
inline constexpr Grid kViewGrid{160, 120};   // Used for stored depth and registration.
inline constexpr Grid kCoarseGrid{40, 30};   // Used to fuse the depth of similar images.
inline constexpr Grid kPatchGrid{20, 15};    // Used for local depth cues.

}  // namespace fathom
