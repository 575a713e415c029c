// The field's usual measures of a depth estimate.
#pragma once

#include <span>

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>
#include <opencv2/core.hpp>

namespace fathom {

struct Scores {
  int images = 0;
  double abs_rel = 0;
  double rmse = 0;  // Metres.
  double log10 = 0;
  double delta1 = 0;  // The share of pixels within a factor of 1.25.
  double delta2 = 0;  // Of 1.25 squared.
  double delta3 = 0;  // Of 1.25 cubed.
  double corr = 0;    // Pearson's; 0 if either map is flat.
  double median_corr = 0;
};

// One image, over the pixels where `truth_m` is not 0, with `estimate_m` resized to it bilinearly.
// The Eigen crop keeps rows 45 to 470 and columns 41 to 600 of a 640x480 frame, in proportion.
// It is an error if no pixel has truth.
absl::StatusOr<Scores> Score(const cv::Mat1f& estimate_m, const cv::Mat1f& truth_m,
                             bool eigen_crop = false);

// The mean over images, of which there is at least one.
Scores Average(std::span<const Scores> images);

struct UncertaintyScores {
  double coverage;         // The share of truth that lies within estimate * exp(+-uncertainty).
  double certain_abs_rel;  // AbsRel without the least certain fifth of the pixels.
  double median;           // Of the uncertainty, over the measured pixels.
};

// One image, as for Score(), which must have succeeded.
UncertaintyScores ScoreUncertainty(const cv::Mat1f& estimate_m, const cv::Mat1f& uncertainty,
                                   const cv::Mat1f& truth_m, bool eigen_crop = false);

nlohmann::ordered_json ToJson(const Scores& scores);

}  // namespace fathom
