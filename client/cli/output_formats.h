// The files that `fathom estimate --format` writes.
#pragma once

#include <array>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/files.h"

namespace fathom {

struct OutputSettings {
  double png16_units_per_metre;
};

struct OutputFormat {
  std::string_view name;
  std::string_view suffix;
  absl::Status (*write)(const cv::Mat1f& depth_m, const OutputSettings&, const fs::path&);

  fs::path PathFor(fs::path base) const { return base += suffix; }
};

inline constexpr std::string_view kPreviewSuffix = ".preview.png";

extern const std::array<OutputFormat, 4> kOutputFormats;

}  // namespace fathom
