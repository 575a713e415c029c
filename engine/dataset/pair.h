#pragma once

#include <optional>
#include <string>

#include <opencv2/core.hpp>

#include "engine/dataset/dataset.h"
#include "engine/stages/rectify/frame.h"

namespace fathom {

struct Pair {
  std::string image_file;  // Its bytes.
  Frame frame;
  cv::Mat1f depth_m;  // Upright, at its own resolution; 0 where nothing was measured.
  cv::Rect picture;   // What lies inside any bars, in the frame's pixels.
  // Across the image, if the data set gives its lens. Send it with `image_file`; `frame` has it.
  std::optional<double> fov_degrees;
};

// The errors of these three name the file.
absl::StatusOr<std::string> ReadImageFile(const PairFiles& files);
// The image of `files` from its `bytes`, with the lens that the data set gives in place of EXIF's.
absl::StatusOr<Image> DecodePairImage(const PairFiles& files, std::string_view bytes,
                                      cv::Size enough);
absl::StatusOr<Pair> ReadPair(const PairFiles& files, std::optional<double> depth_units_per_metre);

// The pair with its frame and its depth cropped to the picture, as the estimator crops an image.
Pair WithoutBars(Pair pair);

}  // namespace fathom
