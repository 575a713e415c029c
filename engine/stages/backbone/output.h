#pragma once

#include <span>

#include "engine/stages/backbone/matte.h"

namespace fathom {

// Holds everything that the rest of the pipeline takes from the backbone. Each plane is on a grid
// of the image's shape.
struct BackboneOutput {
  RowVector descriptor;  // A global descriptor of the image.
  cv::Mat1f log_depth;
  // This is proportional to the error that is expected in the shape. It is empty if unknown.
  cv::Mat1f doubt;
  Matte matte;  // If this is not empty, it draws `log_depth` at any resolution.
  // What the model learned from its own data applies to this image by this share, from 0 to 1.
  float own_share = 1;
};

RowVector DescriptorOf(const Tokens& tokens);

// Runs a decoder of mattes on the tokens of `image`.
BackboneOutput DecodeMatte(const Tokens& tokens, const Decoder& decoder, const cv::Mat3b& image);

// Averages the depth of one or more plain decoders. The doubt is how far they disagree.
BackboneOutput DecodePlain(const Tokens& tokens, std::span<const Decoder> decoders);

}  // namespace fathom
