// The files that `fathom estimate` writes. A new format is one more row of OutputFormats().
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
  Image image;  // Only a point cloud reads it.
};

struct OutputFormat {
  std::string_view name;
  std::string_view suffix;
  // OUT_OF_RANGE means that the format can't hold this result, though the others may.
  absl::Status (*write)(const Result&, const Draft&);

  fs::path PathFor(fs::path base) const { return base += suffix; }
};

// The one format that has a flag of its own, in place of a name in --format.
inline constexpr std::string_view kUncertaintyFormat = "uncertainty";

std::span<const OutputFormat> OutputFormats();

// `name` is in the table.
const OutputFormat& OutputFormatNamed(std::string_view name);

}  // namespace fathom
