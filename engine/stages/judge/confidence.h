// Two small networks judge an estimate: one weighs its registration, and one predicts its depth
// error. Their inputs have one row per grid cell.
#pragma once

#include <array>
#include <optional>

#include "engine/stages/register/registration.h"
#include "engine/stages/stack/stack.h"

namespace fathom {

inline constexpr Grid kJudgeGrid{80, 60};
inline constexpr int kTrustInputs = 14;
inline constexpr int kUncertaintyInputs = 23;

// Returns the trust network's inputs, on kViewGrid. `prior` must have registered views, and
// `unregistered` is the log depth estimated without them.
Matrix TrustInputs(const Prior& prior, const cv::Mat1f& unregistered);

// The trust network outputs a correction to the prior's log depth, in these units.
inline constexpr float kTrustUnit = 0.1f;

// Moves the prior towards the unregistered depth where `trust` doubts the registration, and towards
// one side where views disagree about an edge. An empty network changes nothing.
void WeighRegistration(const Network& trust, const cv::Mat1f& unregistered, Prior& prior);

// Refers to the results from which the size of an estimate's error is predicted.
struct ErrorCues {
  const cv::Mat1f& log_depth;     // The log depth after refinement.
  const cv::Mat1f& unregistered;  // The method's log depth without registration.
  const Prior& prior;
  const Fusion& fusion;
  const std::optional<Level0>& level0;
  float similarity;  // The similarity of the nearest neighbour.
};

struct UncertaintyModel {
  Network network;  // Predicts log(u), where u is the uncertainty before calibration.
  // The calibration factors for estimates without and with registration. A factor is 0 if training
  // had too few estimates of that kind to calibrate it.
  std::array<float, 2> factors{};
};

// Returns the uncertainty network's inputs, on kJudgeGrid.
Matrix UncertaintyInputs(const ErrorCues& cues);

// Returns, on kJudgeGrid, the 90th percentile of the log-depth error that training measured for
// similar estimates.
cv::Mat1f CalibratedUncertainty(const UncertaintyModel& model, const ErrorCues& cues);

}  // namespace fathom
