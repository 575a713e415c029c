#pragma once

#include <span>

#include "engine/stages/backbone/decoder.h"

namespace fathom {

// Holds everything that the rest of the pipeline takes from the backbone.
struct BackboneOutput {
  RowVector descriptor;  // A global descriptor of the image.
  cv::Mat1f log_depth;   // The decoders' mean, on a grid of the image's shape.
  // The per-pixel standard deviation across decoders, ignoring scale. Empty with only one decoder.
  cv::Mat1f spread;
};

// Runs the decoders on `tokens` and averages them. There must be at least one decoder.
BackboneOutput Decode(const Tokens& tokens, std::span<const Decoder> decoders);

}  // namespace fathom
