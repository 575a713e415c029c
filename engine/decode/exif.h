#pragma once

#include <string_view>

#include <opencv2/core.hpp>

namespace fathom {

// The EXIF tags that bear on depth.
struct Exif {
  int orientation = 1;        // 1 to 8; 1 is upright.
  int focal_length_35mm = 0;  // 0 if unknown.

  bool SwapsAxes() const { return orientation >= 5; }
  cv::Size Upright(cv::Size stored) const {
    return SwapsAxes() ? cv::Size(stored.height, stored.width) : stored;
  }
  cv::Mat Upright(const cv::Mat& stored) const;
};

inline constexpr std::string_view kExifPrefix("Exif\0\0", 6);

// `block` may start with kExifPrefix, as in JPEG. Damaged tags read as absent.
Exif ParseExif(std::string_view block);

}  // namespace fathom
