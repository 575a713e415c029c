#pragma once

#include <optional>

#include <opencv2/core.hpp>

#include "engine/base/files.h"
#include "engine/io/image/image.h"

namespace fathom {

struct DepthRange {
  float min_m;
  float median_m;
  float max_m;
};

// Of the pixels that are not 0, of which there is at least one.
DepthRange MeasureRange(const cv::Mat1f& depth_m);

// Metres, with 0 wherever the file has no measurement (0 or less, NaN, 65535, the largest
// half float, or 10 km or more).
// Without `units_per_metre`, integers are millimetres and floats are metres. Reads PNG, TIFF, PGM,
// EXR, PFM, npy, Make3D's .mat, and a `record` of NYU's. A picture of depth, or a map in the wrong
// unit, is FAILED_PRECONDITION, since it tells of how the whole data set was saved.
absl::StatusOr<cv::Mat1f> ReadDepth(const fs::path& path, std::optional<double> units_per_metre,
                                    std::optional<int> record = {}, bool rotated_bits = false);

// ReadFile() for a file of one pair. Its errors never say FAILED_PRECONDITION.
absl::StatusOr<std::string> ReadPairFile(const fs::path& path);

// Turns the depth map of `image` upright with it. An image's EXIF tag does not say whether its
// depth was turned too, so where their shapes can't tell, this is an error.
absl::StatusOr<cv::Mat1f> AlignToImage(const cv::Mat1f& depth, const Image& image);

bool HasDepthExtension(const fs::path& path);

}  // namespace fathom
