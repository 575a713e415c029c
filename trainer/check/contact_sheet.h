// Draws pairs side by side, so that a user can see whether their depth fits their images.
#pragma once

#include <span>
#include <string>

#include "engine/dataset/pair.h"

namespace fathom {

// Returns a small picture of the pair's depth blended over its image. Near is red and far is blue,
// and pixels without a measurement show the image alone.
cv::Mat3b DrawDepthOverImage(const Pair& pair, const std::string& name);

// Lays out the results of DrawDepthOverImage() in rows. There must be at least one.
cv::Mat3b ContactSheet(std::span<const cv::Mat3b> tiles);

}  // namespace fathom
