// Finds and reads the small files in which a data set describes its cameras and units.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/dataset/layouts/pair_files.h"

namespace fathom {

// Returns `folder` as an absolute path, and then up to `levels` of the folders above it.
std::vector<fs::path> FoldersUpFrom(const fs::path& folder, int levels);

// Returns the path of a file that a list in `folder` names, perhaps with Windows' backslashes.
fs::path ListedPath(const fs::path& folder, std::string_view name);

// Returns the numbers in `text`, which spaces, commas or semicolons separate, or none if it holds
// anything else.
std::vector<double> ParseNumbers(std::string_view text);

// Reads a 3x3 camera matrix, row by row, from a text file.
absl::StatusOr<CameraCalibration> ReadCameraMatrix(const fs::path& file);

// Returns a discarded value if the file can't be read or parsed.
nlohmann::json ReadJson(const fs::path& file);

// Returns whether `folder` is one SUN RGB-D sample, which has its own image/ and depth/.
bool IsSunSample(const fs::path& folder);

}  // namespace fathom
