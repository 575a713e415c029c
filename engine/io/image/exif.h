#pragma once

#include <array>
#include <string_view>

#include <opencv2/core.hpp>

namespace fathom {

// The EXIF tags that bear on depth.
struct Exif {
  int orientation = 1;        // 1 to 8; 1 is upright.
  int focal_length_35mm = 0;  // 0 if unknown.
  double focal_pixels = 0;    // From the focal length and the sensor's pitch; 0 if unknown.
  double digital_zoom = 0;
  bool edited = false;  // The file was last changed at another time than it was taken.
  // The image's size in the main directory and in the EXIF one, as stored; empty if not given.
  // Editors update one, both or neither.
  std::array<cv::Size2d, 2> sizes;

  bool SwapsAxes() const { return orientation >= 5; }
  cv::Size Upright(cv::Size stored) const {
    return SwapsAxes() ? cv::Size(stored.height, stored.width) : stored;
  }
  cv::Mat Upright(const cv::Mat& stored) const;
};

inline constexpr std::string_view kExifPrefix("Exif\0\0", 6);

// `block` is a TIFF file, perhaps after kExifPrefix as in JPEG. Damaged tags read as absent.
Exif ParseExif(std::string_view block);

}  // namespace fathom
