#pragma once

#include <optional>
#include <string>

#include <opencv2/core.hpp>

#include "engine/dataset/dataset.h"
#include "engine/decode/frame.h"

namespace fathom {

struct Pair {
  std::string image_file;  // Its bytes.
  Frame frame;
  cv::Mat1f depth_m;  // Upright, at its own resolution; 0 where nothing was measured.
};

// An error names the file.
absl::StatusOr<std::string> ReadImageFile(const PairFiles& files);
absl::StatusOr<Pair> ReadPair(const PairFiles& files, std::optional<double> depth_units_per_metre);

}  // namespace fathom
