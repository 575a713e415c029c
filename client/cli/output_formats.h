// The files that `fathom estimate --format` writes.
#pragma once

#include <array>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/files.h"
#include "engine/formats/ply.h"

namespace fathom {

struct Result {
  cv::Mat1f depth_m;
  cv::Mat1f uncertainty;
  double png16_units_per_metre;
  cv::Mat3b image;  // For a point cloud, as is the camera.
  Intrinsics camera{};
};

struct OutputFormat {
  std::string_view name;
  std::string_view suffix;
  absl::Status (*write)(const Result&, const fs::path&);

  fs::path PathFor(fs::path base) const { return base += suffix; }
};

extern const std::array<OutputFormat, 5> kOutputFormats;
extern const OutputFormat kUncertaintyFormat;

}  // namespace fathom
