#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/backbone/decoder.h"
#include "engine/describe/embedding.h"
#include "engine/judge/confidence.h"
#include "engine/judge/familiarity.h"
#include "engine/method.h"
#include "engine/register/view.h"
#include "engine/retrieve/index.h"
#include "engine/transfer/depth_maps.h"

namespace fathom {

// What left-out data showed about one method.
struct Calibration {
  // The power of the zoom by which depth is corrected. A method that judged distance by size alone
  // would need 1, and one that ignored the photograph 0.
  float zoom_response = 0.5f;
  Network trust;
  UncertaintyModel uncertainty;
};

// What `accurate` adds to `fast`, apart from its combiner.
struct Pretrained {
  std::shared_ptr<const Backbone> backbone;  // Null if the model has none.
  std::vector<Decoder> decoders;             // Their mean serves.
  TransferParameters retrieval;              // With weight on the backbone's descriptor.
  std::vector<Population> populations;       // Of that descriptor.
  float boldness = 1;                        // Of FollowOutlines().
};

// Everything that estimation needs. Once loaded it never changes, and any number of threads share
// it.
struct Model {
  Embedding embedding;
  Index index;
  std::vector<CoarseDepth> coarse_depths;  // For each pair.
  std::vector<Lens> lenses;                // For each pair.
  std::vector<StoredView> views;           // For each pair; none in the starter.

  Stack stack;  // Empty with too few pairs.
  Pretrained pretrained;
  std::array<Calibration, kMethodNames.size()> calibrations;
  std::vector<Population> populations;
  std::array<float, 2> log_depth_range{};  // Of the training set.
  Matrix mean_depths;  // The baseline: for each data set, a row of kCoarseGrid's cells in metres.

  Calibration& CalibrationOf(Method method) { return calibrations[static_cast<int>(method)]; }
  const Calibration& CalibrationOf(Method method) const {
    return calibrations[static_cast<int>(method)];
  }

  int64_t version = 0;   // Its folder's number.
  std::string manifest;  // JSON: the data, settings and scores of its training.
};

}  // namespace fathom
