#pragma once

#include <optional>

#include <opencv2/core.hpp>

#include "engine/dataset/layouts/pair_files.h"
#include "engine/io/image/image.h"

namespace fathom {

inline constexpr double kMinUnitsPerMetre = 1e-6;
inline constexpr double kMaxUnitsPerMetre = 1e9;

struct DepthRange {
  float min_m;
  float median_m;
  float max_m;
};

// Measures the range of the nonzero pixels. There must be at least one.
DepthRange MeasureRange(const cv::Mat1f& depth_m);

// Reads a depth map in metres, with 0 wherever the file has no measurement (0 or less, NaN, 65535,
// the largest half float, or 10 km or more). Without `units_per_metre`, integers are millimetres
// and floats are metres. Reads PNG, TIFF, PGM, EXR, PFM, npy and Make3D's .mat. A visualization of
// depth, or a map in the wrong unit, is FAILED_PRECONDITION, because the whole data set is likely
// to have the same fault.
absl::StatusOr<cv::Mat1f> ReadDepth(const fs::path& path, std::optional<double> units_per_metre);

struct PairDepth {
  cv::Mat1f metres;
  double units_per_metre;  // The unit in which the stored values were read.
};

// Reads a pair's depth as ReadDepth() does, and applies its mask and its turn. `units_per_metre`
// overrules the layout's unit.
absl::StatusOr<PairDepth> ReadPairDepth(const PairFiles& files,
                                        std::optional<double> units_per_metre);

// Rotates clockwise.
cv::Mat Turned(const cv::Mat& image, int quarter_turns);

// Returns the values as the file stores them, in any type and number of channels. It may throw.
absl::StatusOr<cv::Mat> DecodeDepthValues(std::string_view bytes);

// These two read a request's hint as ReadDepth() reads a data set's depth, except that it may have
// no measurement, and that every fault is INVALID_ARGUMENT. The caller checks a file's size first.
absl::StatusOr<cv::Mat1f> HintToMetres(const cv::Mat& values,
                                       std::optional<double> units_per_metre);
absl::StatusOr<cv::Mat1f> DecodeHint(std::string_view bytes, std::optional<double> units_per_metre);

// Only ReadDepth() takes such a file, since MATLAB's library reads only from a path.
inline bool IsMatFile(std::string_view bytes) { return bytes.starts_with("MATLAB"); }

// Rotates `depth` to match the upright `image`. The EXIF orientation does not say whether the depth
// map was rotated too, so this fails if the aspect ratios do not settle the question.
absl::StatusOr<cv::Mat1f> AlignToImage(const cv::Mat1f& depth, const Image& image);

}  // namespace fathom
