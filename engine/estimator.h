// One photograph in, depth in metres out. The server and the trainer both call this.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/stage_times.h"
#include "engine/decode/frame.h"
#include "engine/method.h"
#include "engine/model/model.h"
#include "engine/retrieve/neighbours.h"

namespace fathom {

struct EstimateOptions {
  std::optional<Method> method;  // By default, the best that the model holds.
  int64_t max_pixels = kDefaultMaxPixels;

  // For cross-validation and for measuring what each stage adds.
  SearchOptions search;
  bool registration = true;
  bool refinement = true;
};

struct Estimate {
  // Along the optical axis, finite and positive. It covers the whole image, on a grid of its own.
  cv::Mat1f depth_m;
  cv::Size image_size;  // Upright.
  Method method;
  std::vector<Neighbour> neighbours;
  int comparisons;
  int registered_views;
  StageTimes times;
};

// Best last.
std::vector<Method> MethodsOf(const Model& model);

// Thread-safe. A bad image is INVALID_ARGUMENT, and a method that the model lacks is
// FAILED_PRECONDITION.
absl::StatusOr<Estimate> EstimateDepth(const Model& model, std::string_view image,
                                       const EstimateOptions& options = {});

}  // namespace fathom
