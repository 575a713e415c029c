// Fitting the networks of engine/judge/confidence.h to the errors of left-out estimates.
#pragma once

#include <vector>

#include "program/progress.h"
#include "trainer/fit_network.h"
#include "trainer/rehearsal.h"

namespace fathom {

// Empty if too few pairs register to another.
absl::StatusOr<Network> FitTrust(const Rehearsal& rehearsal, Method method, const Workers& workers);

// Some pixels of one left-out estimate: the inputs there, and the size of the error in log depth.
struct ErrorSample {
  Examples examples;
  int part;
  bool registered;
  Fold fold;
};

ErrorSample SampleErrors(const Estimate& estimate, const cv::Mat1f& truth_m, int pair, int part,
                         Fold fold);

// The factors come from errors that the network measuring them had not learned from.
// Unregistered estimates are calibrated on the fold `unregistered_fold` alone.
UncertaintyModel FitUncertainty(const std::vector<ErrorSample>& samples, Fold unregistered_fold,
                                const Workers& workers);

}  // namespace fathom
