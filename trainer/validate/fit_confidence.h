// Fits the networks of engine/stages/judge/confidence.h to the errors of held-out estimates.
#pragma once

#include <vector>

#include "common/progress.h"
#include "trainer/optimise/fit_network.h"
#include "trainer/validate/held_out.h"

namespace fathom {

// Fits the network that corrects registered depth where the registration is doubtful. The network
// is empty if too few pairs register to another pair.
absl::StatusOr<Network> FitTrust(const HeldOutEstimator& held_out, Method method,
                                 const Workers& workers);

// Holds sampled pixels of one held-out estimate, each with the uncertainty network's inputs and the
// absolute error in log depth.
struct ErrorSample {
  Examples examples;
  int fold;
  bool registered;
  HoldoutKind kind;
};

ErrorSample SampleErrors(const Trace& trace, const cv::Mat1f& truth_m, int pair, int fold,
                         HoldoutKind kind);

// Fits the uncertainty network, and calibrates its factors on out-of-fold errors. The factor for
// unregistered estimates uses only samples of `unregistered_kind`.
UncertaintyModel FitUncertainty(const std::vector<ErrorSample>& samples,
                                HoldoutKind unregistered_kind, const Workers& workers);

}  // namespace fathom
