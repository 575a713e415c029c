#include "engine/base/view_range.h"

#include <vector>

#include "engine/base/statistics.h"

namespace fathom {

ViewRange RangeOf(const cv::Mat1f& depth_m) {
  std::vector<float> sample;
  for (int y = 0; y < depth_m.rows; y += depth_m.rows / 64 + 1) {
    for (int x = 0; x < depth_m.cols; x += depth_m.cols / 64 + 1) {
      if (depth_m(y, x) > 0) sample.push_back(depth_m(y, x));
    }
  }
  if (sample.empty()) return {1, 1};
  return {Quantile(sample, 0.01), Quantile(sample, 0.99)};
}

ViewRange FullRangeOf(const cv::Mat1f& depth_m) {
  double near_m = 0;
  double far_m = 0;
  cv::minMaxLoc(depth_m, &near_m, &far_m);
  return {static_cast<float>(near_m), static_cast<float>(far_m)};
}

}  // namespace fathom
