#pragma once

#include <span>

#include "engine/backbone/decoder.h"
#include "engine/decode/image.h"

namespace fathom {

// All that the rest of the pipeline takes from the backbone.
struct Sight {
  RowVector descriptor;  // Of the whole image.
  cv::Mat1f log_depth;   // The decoders' mean, on a grid of the image's shape.
  cv::Mat1f spread;      // How far they disagree about the shape. Empty if there is only one.
};

// There is at least one decoder.
Sight See(const Tokens& tokens, std::span<const Decoder> decoders);
Sight See(const Backbone& backbone, std::span<const Decoder> decoders, const Image& image);

}  // namespace fathom
