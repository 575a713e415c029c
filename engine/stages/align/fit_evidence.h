// Fits an estimate to what the user has measured.
#pragma once

#include <optional>

#include <opencv2/core.hpp>

#include "engine/base/camera.h"
#include "engine/base/measurements.h"

namespace fathom {

// Describes an estimate before the measurements. Its maps may have any sizes.
struct Unaligned {
  cv::Mat1f log_depth;
  cv::Mat1f uncertainty;
  cv::Mat3b image;
  Camera camera;
  // The estimate's scale is believed as far as the first of these that holds.
  bool metric;
  bool familiar;
  bool detailed;  // The shape is good enough to tell measurements of another picture.
};

enum class EvidenceOutcome : uint8_t {
  kDepth,
  kLength,
  kGround,
  kDisagrees,
  kNoGround,
  kLensUnknown,  // Only sizes were given, and they were read through a usual lens.
  kNothing,
};

struct EvidenceFit {
  EvidenceOutcome outcome;
  EvidenceReport report;
  // The maps are empty if no measurement was used.
  cv::Mat1f log_depth;
  cv::Mat1f uncertainty;
  cv::Mat1f correction;  // This coarse map is about `log_depth`, less the estimate's.
};

// The positions in `measurements` are pixels of `estimate.camera`. Those outside it are dropped.
EvidenceFit FitEvidence(const Unaligned& estimate, const Measurements& measurements);

}  // namespace fathom
