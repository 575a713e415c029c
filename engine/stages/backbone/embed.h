#pragma once

#include <opencv2/core.hpp>

#include "engine/base/grids.h"
#include "engine/stages/backbone/weights.h"

namespace fathom {

// Returns the position embedding of each cell of `grid`.
Matrix PositionsOn(const BackboneWeights& weights, Grid grid);

// Returns the transformer's input: one row for each cell of `grid`, and then the class token.
Matrix EmbedImage(const BackboneWeights& weights, const cv::Mat3b& image, Grid grid,
                  const Matrix& positions);

}  // namespace fathom
