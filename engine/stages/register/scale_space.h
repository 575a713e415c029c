// SIFT's detector (Lowe): extrema of the difference of Gaussians across position and scale.
#pragma once

#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

struct Blob {
  cv::Mat1f level;     // The blurred image in which the blob was found.
  cv::Point2f centre;  // In pixels of `level`.
  float sigma;         // In pixels of `level`.
  int pixel_size;      // The size of a pixel of `level`, in input pixels.
  float contrast;
};

// Returns the blobs in no particular order. An image under 32 pixels on a side has none.
std::vector<Blob> FindBlobs(const cv::Mat1b& grey);

}  // namespace fathom
