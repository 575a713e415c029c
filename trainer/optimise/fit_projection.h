#pragma once

#include "engine/stages/describe/embedding.h"

namespace fathom {

// Fits a PCA projection with partial whitening. `rows` has one descriptor for each image, and may
// have any number of rows.
Projection FitProjection(Matrix rows);

}  // namespace fathom
