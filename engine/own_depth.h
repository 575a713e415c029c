// Prepares a user's own depth map for stereo rendering, in place of an estimate.
#pragma once

#include <optional>
#include <string_view>

#include "engine/io/image/image.h"
#include "engine/stereo/stereo.h"

namespace fathom {

struct OwnDepthOptions {
  std::optional<double> units_per_metre;  // The default is as for a data set.
  bool grey = false;                      // The map is inverse depth, whatever its format.
};

// A map of 8 bits is inverse depth with near as white, unless its unit is given. Any other holds
// distances, unless `options` say otherwise, and its holes are filled from their farther side.
absl::StatusOr<Scene> SceneWithDepth(const Image& image, const cv::Mat& values,
                                     const OwnDepthOptions& options);

// Does the same for a file. One of Fathom's own grey maps is recognised by its content.
absl::StatusOr<Scene> SceneWithDepthFile(const Image& image, std::string_view file,
                                         OwnDepthOptions options);

}  // namespace fathom
