// The grids that the pipeline works on. Each covers the whole image, whatever its shape, so a
// request costs the same at every aspect ratio.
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

inline constexpr Grid kFrameGrid{320, 240};  // Describing and refining.
inline constexpr Grid kViewGrid{160, 120};   // Stored depth, and registration.
inline constexpr Grid kCoarseGrid{40, 30};   // Fusing images that are only alike.
inline constexpr Grid kPatchGrid{20, 15};    // Local cues.

}  // namespace fathom
