// Depth from stored views of the very place that the query shows.
#pragma once

#include <span>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/stages/register/verify.h"
#include "engine/stages/register/view.h"

namespace fathom {

struct RegisteredView {
  int pair;
  MotionFit fit;
  Warp warp;
  Agreement agreement;
};

// Matches `query` to each of `pairs`, and returns the few best whose motion the pixels confirm.
std::vector<RegisteredView> Register(const View& query, std::span<const StoredView> view_of_pair,
                                     std::span<const int> pairs);

// Depth before refinement.
struct Prior {
  cv::Mat1f log_depth;  // Without holes.

  // The rest describes the registration, and is empty or zero without one.
  int views = 0;
  float correlation = 0;   // The best view's.
  int inliers = 0;         // The most of any view.
  cv::Mat1f trust;         // 0 to 1: how far each pixel rests on registration.
  cv::Mat1f support;       // In views that agree fully with the photograph.
  cv::Mat1f disagreement;  // The views' standard deviation.
  cv::Mat1f changed;       // Above 0.5 where the place differs from them. Empty if nowhere.
};

// Herrera's D_prior: the registered views' mean, with `fused` filling what they leave.
Prior Combine(std::span<const RegisteredView> views, const cv::Mat1f& fused);

}  // namespace fathom
