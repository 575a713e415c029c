// Transfers depth from stored views of the same place that the query shows.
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

// Matches `query` to each of `pairs`, and returns the best few that pass photometric verification.
std::vector<RegisteredView> Register(const View& query, const Records<StoredView>& view_of_pair,
                                     std::span<const int> pairs);

// Holds the depth before refinement.
struct Prior {
  cv::Mat1f log_depth;  // This map has no holes.

  // The remaining fields describe the registration, and are empty or zero without one.
  int views = 0;
  float correlation = 0;   // The best view's texture correlation.
  int inliers = 0;         // The largest inlier count of any view.
  cv::Mat1f trust;         // How much each pixel relies on registration, from 0 to 1.
  cv::Mat1f support;       // The effective number of views that fully agree with the photograph.
  cv::Mat1f disagreement;  // The standard deviation of the views' log depths.
  cv::Mat1f changed;       // Above 0.5 where the scene has changed. Empty if nothing has.
};

// Returns Herrera's D_prior: the registered views' mean, with `fused` filling the gaps.
Prior Combine(std::span<const RegisteredView> views, const cv::Mat1f& fused);

}  // namespace fathom
