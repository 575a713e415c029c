// Linear filters on float planes at least 16 wide. Borders repeat the edge pixel.
#pragma once

#include <span>
#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

// Normalised, reaching `radius` pixels each way.
std::vector<float> GaussianTaps(float sigma, int radius);

// out(x) = sum over i of taps[i] * in(x + i - radius), for an odd number of taps.
cv::Mat1f FilterRows(const cv::Mat1f& plane, std::span<const float> taps);
cv::Mat1f FilterColumns(const cv::Mat1f& plane, std::span<const float> taps);

cv::Mat1f Blur(const cv::Mat1f& plane, float sigma);

// The mean of each cell. `cells` divides the plane's size.
cv::Mat1f PoolCells(const cv::Mat1f& plane, cv::Size cells);

}  // namespace fathom
