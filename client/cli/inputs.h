// Expands the files and folders on the command line into lists of images and videos.
#pragma once

#include <vector>

#include "engine/base/files.h"

namespace fathom {

struct Input {
  fs::path path;
  // This path is relative to the folder argument, or is just the name of a file argument.
  fs::path relative;
};

struct Inputs {
  std::vector<Input> images;
  std::vector<Input> videos;  // Animations count as videos.
  int videos_passed_over = 0;
  // Each folder that was unreadable or had no images has one entry.
  std::vector<absl::Status> problems;
};

// Says which videos count. With kNamed, those in a folder count only if it has no images, since a
// camera's folder may hold hours of them. An animation that does not count is an image.
enum class Videos : uint8_t { kNone, kNamed, kAll };

// Lists each file argument, and the files under each folder argument except Fathom's own results.
// No file is listed twice.
Inputs FindInputs(const std::vector<fs::path>& arguments, Videos videos = Videos::kNone);

inline constexpr std::string_view kGreyVideoSuffix = ".grey.mp4";

}  // namespace fathom
