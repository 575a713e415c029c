#pragma once

#include <opencv2/core.hpp>

#include "engine/base/grids.h"
#include "engine/stages/backbone/weights.h"

namespace fathom {

// Returns the transformer's input: the class token, then one row for each cell of `grid`, then rows
// of zeros up to `rows`.
Matrix EmbedImage(const BackboneWeights& weights, const cv::Mat3b& image, Grid grid, int rows);

}  // namespace fathom
