// Two small networks that read a Trace: how far to trust its registration, and how wrong its depth
// may be. Their inputs have a row for each cell of a grid.
#pragma once

#include <array>

#include "engine/judge/trace.h"

namespace fathom {

inline constexpr Grid kJudgeGrid{80, 60};
inline constexpr int kTrustInputs = 14;
inline constexpr int kUncertaintyInputs = 23;

// On kViewGrid, for a trace with registered views.
Matrix TrustInputs(const Trace& trace);

// The network's output is a change to the prior's log depth, in these units.
inline constexpr float kTrustUnit = 0.1f;

// Moves the prior towards the unregistered depth where `trust` doubts the registration, and towards
// one side where views disagree about an edge. An empty network changes nothing.
void WeighRegistration(const Network& trust, Trace& trace);

struct UncertaintyModel {
  Network network;  // To the logarithm of u, before scaling.
  // For estimates without and with registration. 0 where training had too few such to calibrate.
  std::array<float, 2> factors{};
};

// On kJudgeGrid.
Matrix UncertaintyInputs(const Trace& trace);

// On kJudgeGrid: the error that training measured for estimates like this one, nine times in ten.
cv::Mat1f CalibratedUncertainty(const UncertaintyModel& model, const Trace& trace);

}  // namespace fathom
