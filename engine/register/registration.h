// Depth from stored views of the very place that the query shows.
#pragma once

#include <span>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/register/verify.h"
#include "engine/register/view.h"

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
  cv::Mat1f trust;      // 0 to 1: how far it rests on registration. Empty where none does.
};

// Herrera's D_prior: the registered views' mean, with `fused` filling what they leave.
Prior Combine(std::span<const RegisteredView> views, const cv::Mat1f& fused);

}  // namespace fathom
