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

// The parameters of one method that are fitted on held-out data.
struct Calibration {
  // Depth is multiplied by the zoom, relative to the training cameras, raised to this exponent. A
  // method that judged distance by apparent size alone would need 1, and a method that ignored the
  // image would need 0.
  float zoom_response = 0.5f;
  Network trust;
  UncertaintyModel uncertainty;
};

// The parameters that `accurate` needs beyond those of `fast`, apart from its combiner.
struct Pretrained {
  std::shared_ptr<const Backbone> backbone;  // Null if the model has none.
  std::vector<Decoder> decoders;             // The ensemble's outputs are averaged.
  TransferParameters retrieval;              // These also weight the backbone's descriptor.
  std::vector<FeatureGaussian> gaussians;    // These model the backbone's descriptor.
  float edge_strength = 1;                   // FollowOutlines() takes this, from 0 to 1.
  int32_t max_tokens = 447;  // The decoders were trained on grids of at most this many tokens.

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
  std::vector<CoarseDepth> coarse_depths;  // One per training pair.
  std::vector<Camera> cameras;             // One per training pair.
  std::vector<StoredView> views;           // One per training pair; none in the starter.

  Stack stack;  // The stack is empty if there were too few training pairs.
  Pretrained pretrained;
  std::array<Calibration, kMethodNames.size()> calibrations;
  std::vector<FeatureGaussian> gaussians;
  std::array<float, 2> log_depth_range{};  // The training set's minimum and maximum log depth.
  Matrix mean_depths;  // Each row is one data set's mean depth on kCoarseGrid, in metres.

  Calibration& CalibrationOf(Method method) { return calibrations[static_cast<int>(method)]; }
  const Calibration& CalibrationOf(Method method) const {
    return calibrations[static_cast<int>(method)];
  }
};

// Returns the methods that these parameters can run, the best last.
std::vector<Method> MethodsOf(const ModelParameters& model);

}  // namespace fathom
