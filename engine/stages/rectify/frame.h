#pragma once

#include <string_view>

#include <opencv2/core.hpp>

#include "engine/io/image/image.h"

namespace fathom {

// Holds a photograph and the resized copies that the pipeline reads.
struct Frame {
  Image image;
  cv::Mat3b colour;  // On kFrameGrid.
  cv::Mat1b grey;    // On kFrameGrid.
};

Frame MakeFrame(Image image);

absl::StatusOr<Frame> DecodeFrame(std::string_view bytes);

// Returns the frame flipped horizontally.
Frame Mirror(const Frame& frame);

}  // namespace fathom
