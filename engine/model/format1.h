// Opens the model.bin of format version 1, which docs/model-format.md describes.
#pragma once

#include "engine/io/tensors/table.h"

namespace fathom {

// Finds in its sections the tensors that today's format names. A damaged file is DATA_LOSS.
absl::StatusOr<TensorTable> ReadFormat1Table(ByteSource& file);

}  // namespace fathom
