// How the picture moved between two frames.
#pragma once

#include <array>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/grids.h"

namespace fathom {

inline constexpr Grid kFlowGrid = kViewGrid;

// What tracking keeps of a frame.
struct FlowFrame {
  explicit FlowFrame(const cv::Mat3b& image);

  std::array<cv::Mat1f, 3> colour;  // On kFlowGrid.
  std::vector<cv::Mat1f> grey;      // On kFlowGrid, then halved again and again.
};

// For each pixel of a frame, the way to where it was in an earlier one, in pixels of these planes.
struct Flow {
  cv::Mat1f x;
  cv::Mat1f y;

  static Flow Still(cv::Size size) { return {cv::Mat1f::zeros(size), cv::Mat1f::zeros(size)}; }

  Flow Resized(cv::Size size) const;

  // A plane of the earlier frame, of any size, moved onto this one.
  cv::Mat1f Carry(const cv::Mat1f& earlier) const;

  // The flow all the way back, where `earlier` goes on from this one's end.
  Flow Then(const Flow& earlier) const;
};

// On kFlowGrid. It is exactly 0 wherever standing still fits as well as any motion.
Flow Track(const FlowFrame& now, const FlowFrame& before);

}  // namespace fathom
