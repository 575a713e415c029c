#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/model/method.h"

namespace fathom {

inline constexpr std::string_view kDefaultBackboneName = "facebook/dinov2-small";
inline constexpr std::string_view kNoBackbone = "none";

struct ModelParameters;

// Holds all that estimation needs. The parameters never change, so a copy is cheap, and any number
// of threads may share one model.
struct Model {
  std::shared_ptr<const ModelParameters> parameters;
  std::string manifest;  // This JSON describes the data, settings and scores of the training.
  int64_t version = 0;   // This is the number of the model's folder, and 0 for the starter.
};

// Returns the methods that the model can run, the best last.
std::vector<Method> MethodsOf(const Model& model);

// Returns each training data set's mean depth map, in metres, which is the baseline to beat.
std::vector<cv::Mat1f> MeanDepthsOf(const Model& model);

}  // namespace fathom
