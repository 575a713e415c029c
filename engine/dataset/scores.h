// Computes the standard metrics of monocular depth estimation.
#pragma once

#include <span>

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>
#include <opencv2/core.hpp>

namespace fathom {

struct Scores {
  int images = 0;
  double abs_rel = 0;
  double rmse = 0;  // RMSE is in metres.
  double log10 = 0;
  double delta1 = 0;  // The share of pixels within a factor of 1.25.
  double delta2 = 0;  // The share within a factor of 1.25^2.
  double delta3 = 0;  // The share within a factor of 1.25^3.
  double corr = 0;    // Pearson's correlation, or 0 if either map is constant.
  double median_corr = 0;
};

// Scores one image over the pixels where `truth_m` is not 0, after resizing `estimate_m` to match
// it bilinearly. The Eigen crop keeps rows 45 to 470 and columns 41 to 600 of a 640x480 frame, and
// scales with other sizes. Fails if no scored pixel has ground truth.
absl::StatusOr<Scores> Score(const cv::Mat1f& estimate_m, const cv::Mat1f& truth_m,
                             bool eigen_crop = false);

// Averages per-image scores, except that `median_corr` is the median. `images` must not be empty.
Scores Average(std::span<const Scores> images);

struct UncertaintyScores {
  double coverage;         // The share of ground truth within estimate * exp(+-uncertainty).
  double certain_abs_rel;  // AbsRel without the least certain fifth of the pixels.
  double median;           // The median uncertainty over the measured pixels.
};

// Scores one image's uncertainty map. Score() must have succeeded on the same estimate and truth.
UncertaintyScores ScoreUncertainty(const cv::Mat1f& estimate_m, const cv::Mat1f& uncertainty,
                                   const cv::Mat1f& truth_m, bool eigen_crop = false);

nlohmann::ordered_json ToJson(const Scores& scores);

}  // namespace fathom
