#include "engine/stages/rectify/frame.h"

#include <opencv2/imgproc.hpp>

#include "engine/base/grids.h"
#include "engine/simd/resize.h"

namespace fathom {

Frame MakeFrame(Image image) {
  Frame frame{.image = std::move(image)};
  frame.colour = ResizeImage(frame.image.pixels, kFrameGrid.size());
  cv::cvtColor(frame.colour, frame.grey, cv::COLOR_BGR2GRAY);
  return frame;
}

absl::StatusOr<Frame> DecodeFrame(std::string_view bytes) {
  ASSIGN_OR_RETURN(Image image, DecodeImage(bytes, {.enough = kFrameGrid.size()}));
  return MakeFrame(std::move(image));
}

Frame Mirror(const Frame& frame) {
  Image mirrored = frame.image;
  mirrored.pixels.release();  // Otherwise the flip would write into the memory that both share.
  cv::flip(frame.image.pixels, mirrored.pixels, 1);
  return MakeFrame(std::move(mirrored));
}

}  // namespace fathom
