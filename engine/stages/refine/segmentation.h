// A hierarchical over-segmentation, and Herrera's averaging within its regions.
#pragma once

#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

struct Segmentation {
  cv::Mat1i superpixels;
  // levels[l][superpixel] is the superpixel's region at level l. Level 0 is the superpixels, and
  // each later level merges the most similar regions, leaving about half as many.
  std::vector<std::vector<int>> levels;
};

// The width and height of `bgr` must be multiples of 16.
Segmentation Segment(const cv::Mat3b& bgr);

// Applies Herrera's equation 11 at every level and averages the results. A boundary that lasts
// through the hierarchy stays sharp, and a boundary within a surface is soft. Steep regions, such
// as a road, keep their slope. `log_depth` must have the segmentation's size.
cv::Mat1f AverageBySegment(const Segmentation& segmentation, const cv::Mat1f& log_depth);

}  // namespace fathom
