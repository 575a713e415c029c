// Defines the files that a reply can become, on the command line, over HTTP and in Python. A new
// format is one more row of OutputFormats().
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/files.h"
#include "engine/base/view_range.h"
#include "engine/io/image/image.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// The reply has its depth as floats, and must outlive this object.
struct Result {
  const v1::EstimateDepthResponse& reply;
  double png16_units_per_metre = 0;  // Zero means millimetres.
  // Only a point cloud needs the image, so it is decoded on demand.
  std::function<absl::StatusOr<Image>()> image;
  // A video's frames share a steady range for their grey maps and previews.
  std::optional<ViewRange> range;

  // Returns the lens for the size of the maps. It may not be known().
  absl::StatusOr<Camera> camera() const;
};

// The file is `bytes` and then `values`, which refer to the reply to save a copy.
struct EncodedFile {
  std::string bytes;
  std::string_view values;
};

struct OutputFormat {
  std::string_view name;
  std::string_view suffix;
  std::string_view media_type;
  int bytes_per_pixel;  // This bounds the memory that encoding takes.
  // OUT_OF_RANGE means that this format can't hold the result, though other formats may.
  absl::StatusOr<EncodedFile> (*encode)(const Result&);

  fs::path PathFor(fs::path base) const { return base += suffix; }
};

// A request must ask for the maps of these two formats.
inline constexpr std::string_view kUncertaintyFormat = "uncertainty";
inline constexpr std::string_view kChangedFormat = "changed";

std::span<const OutputFormat> OutputFormats();
std::vector<std::string_view> OutputFormatNames();

// `name` must be the name of one of OutputFormats().
const OutputFormat& OutputFormatNamed(std::string_view name);

}  // namespace fathom
