#pragma once

#include <optional>
#include <vector>

#include "engine/register/registration.h"
#include "engine/stack/stack.h"

namespace fathom {

// What each stage of one estimate produced. The judges read it, and so does the trainer that fits
// them.
struct Trace {
  RowVector statistics;  // Of its patches or, for `accurate`, the backbone's descriptor.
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
