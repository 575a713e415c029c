#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/model/model.h"
#include "engine/model/plan.h"
#include "engine/model/pretrained.h"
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

// Returns the qualities that `method` tells apart.
inline std::span<const Quality> QualitiesOf(Method method) {
  return PlanOf(method).backbone ? std::span<const Quality>(kQualities)
                                 : std::span(kQualities).subspan(1, 1);
}

// `accurate` is calibrated at each quality. Its `medium` has the method's own name.
inline constexpr auto kCalibrationNames =
    std::to_array<std::string_view>({kMethodNames[0], kMethodNames[1], kMethodNames[2],
                                     kMethodNames[3], "accurate_low", "accurate_high"});

// Returns an index into kCalibrationNames.
constexpr int CalibrationIndex(Method method, Quality quality) {
  if (!PlanOf(method).backbone || quality == Quality::kMedium) return static_cast<int>(method);
  return std::ssize(kMethodNames) + (quality == Quality::kHigh);
}

// The parameters of every stage. The trainer fills them in, and contents.h lists how they are
// stored.
struct ModelParameters {
  Embedding embedding;
  Index index;
  std::vector<CoarseDepth> coarse_depths;  // One per training pair.
  std::vector<Camera> cameras;             // One per training pair.
  Records<StoredView> views;               // One per training pair; none in the starter.

  Stack stack;  // The stack is empty if there were too few training pairs.
  Pretrained pretrained;
  std::array<Calibration, kCalibrationNames.size()> calibrations;
  std::vector<FeatureGaussian> gaussians;
  std::array<float, 2> log_depth_range{};  // The training set's minimum and maximum log depth.
  Matrix mean_depths;  // Each row is one data set's mean depth on kCoarseGrid, in metres.

  Calibration& CalibrationOf(Method method, Quality quality = Quality::kMedium) {
    return calibrations[CalibrationIndex(method, pretrained.Served(quality))];
  }
  const Calibration& CalibrationOf(Method method, Quality quality = Quality::kMedium) const {
    return calibrations[CalibrationIndex(method, pretrained.Served(quality))];
  }
};

// Returns the methods that these parameters can run, the best last.
std::vector<Method> MethodsOf(const ModelParameters& model);

}  // namespace fathom
