// Prepares a checkpoint for the kernels: merges adapters, folds constants and quantises.
#pragma once

#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/status.h"
#include "engine/stages/backbone/weights.h"

namespace fathom {

struct ConvertOptions {
  std::string_view adapters;  // The bytes of a file of low-rank adapters to merge.
  std::string_view config;    // The text of the checkpoint's config.json.
  // The layers that int8 would spoil on this BGR image stay in float. Without it, none is checked.
  cv::Mat3b probe;
  bool all_floats = false;  // Keeps every layer in float, as a reference.
};

// Converts the model.safetensors of a Dinov2Model or a DepthAnythingForDepthEstimation, as saved by
// Hugging Face's transformers.
absl::StatusOr<BackboneWeights> ConvertDinov2(std::string_view safetensors,
                                              const ConvertOptions& options = {});

}  // namespace fathom
