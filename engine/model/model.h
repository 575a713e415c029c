#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

// Everything that estimation needs. Once loaded it never changes, and any number of threads share
// it.
struct Model {
  Embedding embedding;
  Index index;
  std::vector<CoarseDepth> coarse_depths;  // For each pair.
  std::vector<StoredView> views;           // For each pair.

  Stack stack;  // Empty with too few pairs.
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
