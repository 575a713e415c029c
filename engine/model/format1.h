// Opens the model.bin of format version 1, which docs/model-format.md describes.
#pragma once

#include "engine/io/tensors/table.h"

namespace fathom {

// Maps the file's sections to the tensor names of the current format. A damaged file is DATA_LOSS.
absl::StatusOr<TensorTable> ReadFormat1Table(ByteSource& file);

}  // namespace fathom
