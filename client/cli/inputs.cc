#include "client/cli/inputs.h"

#include <algorithm>
#include <fstream>
#include <set>

#include "engine/io/formats/mark.h"
#include "engine/io/image/image.h"

namespace fathom {
namespace {

bool HasVideoExtension(const fs::path& path) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv", ".mpg", ".mpeg",
       ".ts", ".mts", ".m2ts", ".vob", ".3gp", ".mxf", ".y4m"});
  return std::ranges::count(kExtensions, Extension(path)) > 0;
}

bool IsAnimation(const fs::path& path) {
  if (Extension(path) == ".webp") {
    // An extended header's flags say so, which spares decoding every still.
    std::string start(21, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (start.substr(12, 4) != "VP8X" || (start[20] & 2) == 0) return false;
  } else if (Extension(path) != ".gif") {
    return false;
  }
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  if (!bytes.ok()) return false;
  const absl::StatusOr<Image> image = DecodeImage(*bytes);
  return image.ok() && image->frames > 1;
}

bool IsVideo(const fs::path& path) { return HasVideoExtension(path) || IsAnimation(path); }

Inputs Expand(const fs::path& argument, Videos videos) {
  std::error_code unreadable;  // Reading the file later will report any error.
  if (!fs::is_directory(argument, unreadable)) {
    const std::vector<Input> named = {{argument, argument.filename()}};
    return videos != Videos::kNone && IsVideo(argument) ? Inputs{.videos = named} : Inputs{named};
  }
  const Listing listing = ListFiles(argument);
  Inputs inputs{.problems = listing.problems};
  for (const fs::path& file : ImagesAmong(listing.files)) {
    if (IsMarkedPng(file) || HasVideoExtension(file)) continue;
    (videos == Videos::kAll && IsAnimation(file) ? inputs.videos : inputs.images)
        .push_back({file, file.lexically_relative(argument)});
  }
  for (const fs::path& file : listing.files) {
    if (videos == Videos::kNone || !HasVideoExtension(file) ||
        file.native().ends_with(kGreyVideoSuffix))
      continue;
    if (videos == Videos::kAll || inputs.images.empty()) {
      inputs.videos.push_back({file, file.lexically_relative(argument)});
    } else {
      ++inputs.videos_passed_over;
    }
  }
  if (inputs.images.empty() && inputs.videos.empty() && inputs.problems.empty()) {
    inputs.problems.push_back(absl::NotFoundError(argument.string() + " holds no images"));
  }
  return inputs;
}

}  // namespace

Inputs FindInputs(const std::vector<fs::path>& arguments, Videos videos) {
  Inputs inputs;
  std::set<fs::path> seen;
  const auto is_new = [&](const Input& input) {
    std::error_code unreadable;
    return seen.insert(fs::absolute(input.path, unreadable).lexically_normal()).second;
  };
  for (const fs::path& argument : arguments) {
    const Inputs found = Expand(argument, videos);
    inputs.problems.insert(inputs.problems.end(), found.problems.begin(), found.problems.end());
    inputs.videos_passed_over += found.videos_passed_over;
    std::ranges::copy_if(found.images, std::back_inserter(inputs.images), is_new);
    std::ranges::copy_if(found.videos, std::back_inserter(inputs.videos), is_new);
  }
  return inputs;
}

}  // namespace fathom
