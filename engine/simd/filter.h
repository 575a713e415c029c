// Linear filters on float planes at least 16 pixels wide. Borders repeat the edge pixel.
#pragma once

#include <span>
#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

// Returns a Gaussian kernel that sums to 1 and extends `radius` pixels to each side.
std::vector<float> GaussianTaps(float sigma, int radius);

// out(x) = sum over i of taps[i] * in(x + i - radius), for an odd number of taps.
cv::Mat1f FilterRows(const cv::Mat1f& plane, std::span<const float> taps);
cv::Mat1f FilterColumns(const cv::Mat1f& plane, std::span<const float> taps);

cv::Mat1f Blur(const cv::Mat1f& plane, float sigma);

// Returns the mean of each cell (average pooling). `cells` must divide the plane's size.
cv::Mat1f PoolCells(const cv::Mat1f& plane, cv::Size cells);

}  // namespace fathom
