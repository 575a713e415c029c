#pragma once

#include <span>

#include "engine/stages/backbone/decoder.h"

namespace fathom {

// All that the rest of the pipeline takes from the backbone.
struct BackboneOutput {
  RowVector descriptor;  // Of the whole image.
  cv::Mat1f log_depth;   // The decoders' mean, on a grid of the image's shape.
  cv::Mat1f spread;      // How far they disagree about the shape. Empty if there is only one.
};

// There must be at least one decoder.
BackboneOutput Decode(const Tokens& tokens, std::span<const Decoder> decoders);

}  // namespace fathom
