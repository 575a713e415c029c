#pragma once

#include "engine/stages/describe/embedding.h"

namespace fathom {

// From one descriptor of each image, a row each. Any number of rows will do.
Projection FitProjection(Matrix rows);

}  // namespace fathom
