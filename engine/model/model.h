#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/describe/embedding.h"
#include "engine/register/view.h"
#include "engine/retrieve/index.h"
#include "engine/transfer/depth_maps.h"

namespace fathom {

// Everything that estimation needs. Once loaded it never changes, and any number of threads share
// it.
struct Model {
  Embedding embedding;
  Index index;
  std::vector<CoarseDepth> coarse_depths;  // For each pair.
  std::vector<StoredView> views;           // For each pair.

  int64_t version = 0;   // Its folder's number.
  std::string manifest;  // JSON: the data, settings and scores of its training.
};

}  // namespace fathom
