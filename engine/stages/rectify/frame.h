#pragma once

#include <string_view>

#include <opencv2/core.hpp>

#include "engine/io/image/image.h"

namespace fathom {

// A photograph, ready for the pipeline.
struct Frame {
  Image image;
  cv::Mat3b colour;  // On kFrameGrid.
  cv::Mat1b grey;    // On kFrameGrid.
};

Frame MakeFrame(Image image);

absl::StatusOr<Frame> DecodeFrame(std::string_view bytes);

// Left and right swapped.
Frame Mirror(const Frame& frame);

}  // namespace fathom
