#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/model/model.h"
#include "engine/model/plan.h"
#include "engine/stages/backbone/output.h"
#include "engine/stages/describe/embedding.h"
#include "engine/stages/judge/confidence.h"
#include "engine/stages/judge/familiarity.h"
#include "engine/stages/register/view.h"
#include "engine/stages/retrieve/index.h"
#include "engine/stages/transfer/depth_maps.h"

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
  std::vector<FeatureGaussian> gaussians;    // Of that descriptor.
  float edge_strength = 1;                   // Of FollowOutlines().
  int32_t max_tokens = 447;  // The decoders learned from grids of at most this many tokens.

  Grid GridFor(const Image& image) const { return TokenGrid(image.size(), max_tokens); }
  BackboneOutput Run(const Image& image) const {
    return Decode(backbone->Run(image.pixels, GridFor(image)), decoders);
  }
};

// The parameters of every stage. The trainer fills them in, and contents.h lists how they are
// stored.
struct ModelParameters {
  Embedding embedding;
  Index index;
  std::vector<CoarseDepth> coarse_depths;  // For each pair.
  std::vector<Camera> cameras;             // For each pair.
  std::vector<StoredView> views;           // For each pair; none in the starter.

  Stack stack;  // Empty with too few pairs.
  Pretrained pretrained;
  std::array<Calibration, kMethodNames.size()> calibrations;
  std::vector<FeatureGaussian> gaussians;
  std::array<float, 2> log_depth_range{};  // Of the training set.
  Matrix mean_depths;  // The baseline: for each data set, a row of kCoarseGrid's cells in metres.

  Calibration& CalibrationOf(Method method) { return calibrations[static_cast<int>(method)]; }
  const Calibration& CalibrationOf(Method method) const {
    return calibrations[static_cast<int>(method)];
  }
};

// Returns the methods that these parameters can run, the best last.
std::vector<Method> MethodsOf(const ModelParameters& model);

}  // namespace fathom
