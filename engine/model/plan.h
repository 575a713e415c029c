// A method is one row of kPlans, which chooses the pipeline's stages. No code branches on a Method.
#pragma once

#include "engine/model/method.h"
#include "engine/stages/refine/refinement.h"

namespace fathom {

// Selects how the nearest-neighbour search weights the descriptors.
enum class Retrieval : uint8_t { kTuned, kGistAlone, kWithBackbone };

enum class Predictor : uint8_t {
  kFusion,        // The neighbours' depth is fused (Herrera et al.).
  kAdaptedStack,  // Stacked cue networks are adapted to the neighbours (Mohaghegh et al.).
  kFusionStack,   // The fused depth is one more level-0 member of the stack.
  kBackboneStack  // The backbone's depth is a level-0 member too.
};

enum class Registration : uint8_t {
  kNone,
  kAveraged,  // The registered views are averaged.
  kLearned    // A network then decides how far to trust that average.
};

struct Plan {
  Method method;
  bool backbone;
  Retrieval retrieval;
  Predictor predictor;
  // Log depth is clamped to the training set's range plus this margin, because a network can
  // predict anything for an out-of-distribution image. Only a method with the backbone gets a
  // margin, since the backbone was pretrained on much more data.
  float extrapolation;
  Registration registration;
  Refinement refinement;

  constexpr bool needs_stack() const { return predictor != Predictor::kFusion; }
};

inline constexpr auto kPlans = [] {
  using enum Method;
  using enum Retrieval;
  using enum Predictor;
  using enum Registration;
  using enum Refinement;
  // clang-format off
  return std::to_array<Plan>({
      {kTransfer, false, kTuned,        kFusion,        0, kAveraged, kSegments},
      {kStack,    false, kGistAlone,    kAdaptedStack,  0, kNone,     kWeightedMedian},
      {kFast,     false, kTuned,        kFusionStack,   0, kLearned,  kWeightedMedian},
      {kAccurate, true,  kWithBackbone, kBackboneStack, 2, kLearned,  kOutlines},
  });
  // clang-format on
}();

constexpr const Plan& PlanOf(Method method) { return kPlans[static_cast<int>(method)]; }

}  // namespace fathom
