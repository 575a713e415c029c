#pragma once

#include <array>
#include <string>
#include <string_view>

#include <opencv2/core.hpp>

namespace fathom {

// The EXIF tags that matter for depth estimation, and those that a stereo picture keeps.
struct Exif {
  int orientation = 1;        // The values run from 1 to 8, and 1 is upright.
  int focal_length_35mm = 0;  // The 35 mm equivalent, or 0 if unknown.
  double focal_pixels = 0;    // The focal length over the sensor's pixel pitch, or 0 if unknown.
  double digital_zoom = 0;
  bool edited = false;  // True if the modification time differs from the capture time.
  // The capture time, as in "2021:06:15 10:30:00", and its zone, as in "+02:00". Each may be empty.
  std::string taken;
  std::string taken_zone;
  // The stored (unrotated) image size according to the main directory and to the EXIF directory. A
  // size is empty if it is not given. Editors may update one, both or neither.
  std::array<cv::Size2d, 2> sizes;

  bool SwapsAxes() const { return orientation >= 5; }
  cv::Size Upright(cv::Size stored) const {
    return SwapsAxes() ? cv::Size(stored.height, stored.width) : stored;
  }
  cv::Mat Upright(const cv::Mat& stored) const;
};

inline constexpr std::string_view kExifPrefix("Exif\0\0", 6);

// Parses `block`, a TIFF structure that may start with kExifPrefix, as it does in JPEG. Damaged
// tags count as absent. tiff_directory.h says why no library does this.
Exif ParseExif(std::string_view block);

// Returns a block, without the prefix, that holds only the capture time. It is empty without one.
std::string CaptureTimeBlock(const Exif& exif);

}  // namespace fathom
