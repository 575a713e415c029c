// Dense optical flow between two frames.
//
// cv::DISOpticalFlow is quicker (measured with AVX2) and better on large motion. But linking
// OpenCV's video module pulls in its dnn module and OpenVINO, which adds about 40 ms to the start
// of every process. Also, this flow is exactly zero where the picture is still.
#pragma once

#include <array>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/grids.h"

namespace fathom {

inline constexpr Grid kFlowGrid = kViewGrid;

// Holds the downscaled planes of a frame that optical flow needs.
struct FlowFrame {
  explicit FlowFrame(const cv::Mat3b& image);

  std::array<cv::Mat1f, 3> colour;  // The colour channels, on kFlowGrid.
  std::vector<cv::Mat1f> grey;      // An image pyramid, halving from kFlowGrid.
};

// Backward optical flow: the displacement from each pixel of a frame to its position in an earlier
// frame, in pixels of these planes.
struct Flow {
  cv::Mat1f x;
  cv::Mat1f y;

  static Flow Still(cv::Size size) { return {cv::Mat1f::zeros(size), cv::Mat1f::zeros(size)}; }

  Flow Resized(cv::Size size) const;

  // Warps a plane of the earlier frame, of any size, onto the current frame.
  cv::Mat1f Warp(const cv::Mat1f& earlier) const;

  // Composes this flow with `earlier`, which starts at the frame where this flow ends.
  Flow Compose(const Flow& earlier) const;
};

// Returns the flow from `now` back to `before`, on kFlowGrid. The flow is exactly 0 wherever zero
// motion fits as well as any other.
Flow ComputeFlow(const FlowFrame& now, const FlowFrame& before);

}  // namespace fathom
