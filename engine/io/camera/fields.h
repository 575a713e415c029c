// Reads the fields of a YAML, JSON or OpenCV XML file into one plain form.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"

namespace fathom {

struct FileField {
  std::string text;             // This is empty unless the field is a single value.
  std::vector<double> numbers;  // A matrix is listed by rows. Whatever is no number is NaN.
};

// Keys are in lower case and without underscores, so cameraMatrix and camera_matrix are the same.
// The fields of a nested map are listed as "outer.inner".
using FileFields = std::map<std::string, FileField, std::less<>>;

absl::StatusOr<FileFields> ParseFields(std::string_view text);

}  // namespace fathom
