// Reads a sensor's depth map, of any resolution and sparsity, as evidence.
#pragma once

#include <vector>

#include "engine/stages/align/sites.h"

namespace fathom {

class HintMap {
 public:
  // `depth_m` is 0 where nothing was measured, and may be empty.
  explicit HintMap(const cv::Mat1f& depth_m);

  cv::Size size() const { return log_depth_.size(); }
  int64_t measured() const { return measured_; }

  // Returns one measured pixel from each cell of `grid` that has any.
  std::vector<Sample> SampleCells(Grid grid) const;

  // Puts the good pixels into `log_depth`, which has the map's size, and returns how many there
  // are. A pixel is good if it is within `tolerance` of `log_depth`, or if it lies on a smooth
  // surface that is large or that reaches such a pixel.
  int64_t Overwrite(const cv::Mat1f& tolerance, cv::Mat1f& log_depth) const;

 private:
  // Clears the speckles from `good`, given the pixels that are `doubtful`.
  void DropSpeckles(cv::Mat1b doubtful, cv::Mat1b& good) const;

  cv::Mat1f log_depth_;
  cv::Mat1b states_;
  int64_t measured_ = 0;
};

}  // namespace fathom
