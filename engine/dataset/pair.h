#pragma once

#include <optional>
#include <string>

#include <opencv2/core.hpp>

#include "engine/dataset/dataset.h"
#include "engine/stages/rectify/frame.h"

namespace fathom {

struct Pair {
  std::string image_file;  // The contents of the image file.
  Frame frame;
  cv::Mat1f depth_m;  // Depth is upright, at its own resolution, and 0 where it is missing.
  cv::Rect picture;   // The region inside any letterbox bars, in the frame's pixels.
  double units_per_metre = 0;  // The unit in which the depth file was read.
};

// The next three functions name the file in their errors.
absl::StatusOr<std::string> ReadImageFile(const PairFiles& files);
// Decodes the pair's image from `bytes`. Intrinsics from the data set override those from EXIF.
absl::StatusOr<Image> DecodePairImage(const PairFiles& files, std::string_view bytes,
                                      cv::Size enough);
absl::StatusOr<Pair> ReadPair(const PairFiles& files, std::optional<double> depth_units_per_metre);

// Returns `given`, or else the camera that the data set states for the pair, which a request with
// its `image_file` must send.
GivenCamera CameraOf(const PairFiles& files, const GivenCamera& given = {});

// Crops letterbox bars from the pair's frame and depth, and rectifies both, as the estimator does
// with an image.
Pair Rectified(Pair pair);

}  // namespace fathom
