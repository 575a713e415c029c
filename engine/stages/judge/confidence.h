// Two small networks judge an estimate: how far to trust its registration, and how wrong its depth
// may be. Their inputs have a row for each cell of a grid.
#pragma once

#include <array>
#include <optional>

#include "engine/stages/register/registration.h"
#include "engine/stages/stack/stack.h"

namespace fathom {

inline constexpr Grid kJudgeGrid{80, 60};
inline constexpr int kTrustInputs = 14;
inline constexpr int kUncertaintyInputs = 23;

// The rows are on kViewGrid. `prior` has registered views, and `unregistered` is the depth without
// them.
Matrix TrustInputs(const Prior& prior, const cv::Mat1f& unregistered);

// The network's output is a change to the prior's log depth, in these units.
inline constexpr float kTrustUnit = 0.1f;

// Moves the prior towards the unregistered depth where `trust` doubts the registration, and towards
// one side where views disagree about an edge. An empty network changes nothing.
void WeighRegistration(const Network& trust, const cv::Mat1f& unregistered, Prior& prior);

// Refers to the results from which the size of an estimate's error is predicted.
struct ErrorCues {
  const cv::Mat1f& log_depth;     // It is refined.
  const cv::Mat1f& unregistered;  // This is the method's own log depth.
  const Prior& prior;
  const Fusion& fusion;
  const std::optional<Level0>& level0;
  float similarity;  // It is the nearest neighbour's.
};

struct UncertaintyModel {
  Network network;  // To the logarithm of u, before scaling.
  // For estimates without and with registration. 0 where training had too few such to calibrate.
  std::array<float, 2> factors{};
};

// On kJudgeGrid.
Matrix UncertaintyInputs(const ErrorCues& cues);

// On kJudgeGrid: the error that training measured for estimates like this one, nine times in ten.
cv::Mat1f CalibratedUncertainty(const UncertaintyModel& model, const ErrorCues& cues);

}  // namespace fathom
