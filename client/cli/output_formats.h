// Defines the files that `fathom estimate` writes. A new format is one more row of OutputFormats().
#pragma once

#include <span>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/files.h"
#include "engine/io/image/image.h"
#include "engine/io/results/outputs.h"

namespace fathom {

struct Result {
  cv::Mat1f depth_m;
  cv::Mat1f uncertainty;
  cv::Mat1b changed;
  bool metric = false;
  double png16_units_per_metre;
  // Only the point cloud format reads these two.
  Image image;
  cv::Rect content;  // This window lies between any bars. If it is empty, there are none.
};

struct OutputFormat {
  std::string_view name;
  std::string_view suffix;
  // OUT_OF_RANGE means that this format can't hold the result, though other formats may.
  absl::Status (*write)(const Result&, const Draft&);

  fs::path PathFor(fs::path base) const { return base += suffix; }
};

// This format is selected by its own flag, and not by a name in --format.
inline constexpr std::string_view kUncertaintyFormat = "uncertainty";

std::span<const OutputFormat> OutputFormats();

// `name` must be the name of one of OutputFormats().
const OutputFormat& OutputFormatNamed(std::string_view name);

}  // namespace fathom
