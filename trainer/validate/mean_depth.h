#pragma once

#include <map>
#include <vector>

#include "engine/model/parameters.h"

namespace fathom {

// Computes the baseline that ignores the photograph: a data set's mean depth at each position in
// the frame. The model must outlive this object.
class MeanDepth {
 public:
  MeanDepth(const ModelParameters& model, const std::vector<int>& pairs);

  // Returns the mean depth in metres on kCoarseGrid. `holdout` must leave at least one pair.
  cv::Mat1f Without(const Holdout& holdout) const;

 private:
  const ModelParameters& model_;
  cv::Mat2d total_;  // Each cell holds a sum of depths in metres, and a count.
  std::map<int, cv::Mat2d> scene_totals_;
};

}  // namespace fathom
