#pragma once

#include <map>
#include <vector>

#include "engine/model/parameters.h"

namespace fathom {

// The baseline that ignores the photograph: a data set's mean depth at each place in the
// frame. Holds a reference to the model.
class MeanDepth {
 public:
  MeanDepth(const ModelParameters& model, const std::vector<int>& pairs);

  // In metres, on kCoarseGrid. The holdout leaves at least one of the pairs.
  cv::Mat1f Without(const Holdout& holdout) const;

 private:
  const ModelParameters& model_;
  cv::Mat2d total_;  // Sums of metres, and counts.
  std::map<int, cv::Mat2d> scene_totals_;
};

}  // namespace fathom
