// A hierarchical over-segmentation, and Herrera's averaging within its regions.
#pragma once

#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

struct Segmentation {
  cv::Mat1i superpixels;
  // levels[l][superpixel] names its region. The first level is the superpixels themselves, and each
  // later one joins the most alike of the regions before it, leaving about half as many.
  std::vector<std::vector<int>> levels;
};

// Both sides of `bgr` are multiples of 16.
Segmentation Segment(const cv::Mat3b& bgr);

// Equation 11 at every level, averaged. A boundary that lasts through the hierarchy stays sharp,
// and one between two parts of a surface is soft. Steep regions, such as a road, keep their slope.
// `log_depth` has the segmentation's size.
cv::Mat1f AverageBySegment(const Segmentation& segmentation, const cv::Mat1f& log_depth);

}  // namespace fathom
