// Fitting the networks of engine/stages/judge/confidence.h to the errors of left-out estimates.
#pragma once

#include <vector>

#include "common/progress.h"
#include "trainer/optimise/fit_network.h"
#include "trainer/validate/held_out.h"

namespace fathom {

// Empty if too few pairs register to another.
absl::StatusOr<Network> FitTrust(const HeldOutEstimator& held_out, Method method,
                                 const Workers& workers);

// Some pixels of one left-out estimate: the inputs there, and the size of the error in log depth.
struct ErrorSample {
  Examples examples;
  int fold;
  bool registered;
  FoldKind kind;
};

ErrorSample SampleErrors(const Trace& trace, const cv::Mat1f& truth_m, int pair, int fold,
                         FoldKind kind);

// The factors come from errors that the network measuring them had not learned from.
// Unregistered estimates are calibrated on the fold `unregistered_kind` alone.
UncertaintyModel FitUncertainty(const std::vector<ErrorSample>& samples, FoldKind unregistered_kind,
                                const Workers& workers);

}  // namespace fathom
