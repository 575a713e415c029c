#pragma once

#include <optional>
#include <vector>

#include "engine/register/registration.h"
#include "engine/stack/stack.h"

namespace fathom {

// What each stage of one estimate produced. The judges read it, and so does the trainer that fits
// them.
struct Trace {
  // The image's distance from the training images, where 1 is the limit of the familiar.
  float novelty = 0;
  int training_scenes = 0;
  cv::Mat1f decoder_spread;  // For `accurate` with several decoders.
  int comparisons = 0;
  std::vector<Neighbour> neighbours;
  Fusion fusion;
  std::optional<Members> members;  // For `fast` and `accurate`.
  std::optional<float> zoom;
  cv::Mat1f unregistered;  // The method's log depth, corrected for the lens.
  Prior prior;             // The same, with any registered views.
  cv::Mat1f log_depth;     // Refined.
};

}  // namespace fathom
