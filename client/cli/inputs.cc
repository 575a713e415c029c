#include "client/cli/inputs.h"

#include <set>

#include "engine/io/formats/mark.h"
#include "engine/io/image/image.h"

namespace fathom {
namespace {

Inputs Expand(const fs::path& argument) {
  std::error_code unreadable;  // Reading the file later will report any error.
  if (!fs::is_directory(argument, unreadable)) return {.images = {{argument, argument.filename()}}};
  const Listing listing = ListFiles(argument);
  Inputs inputs{.problems = listing.problems};
  for (const fs::path& file : ImagesAmong(listing.files)) {
    if (!IsMarkedPng(file)) inputs.images.push_back({file, file.lexically_relative(argument)});
  }
  if (inputs.images.empty() && inputs.problems.empty()) {
    inputs.problems.push_back(absl::NotFoundError(argument.string() + " holds no images"));
  }
  return inputs;
}

}  // namespace

Inputs FindInputs(const std::vector<fs::path>& arguments) {
  Inputs inputs;
  std::set<fs::path> seen;
  for (const fs::path& argument : arguments) {
    const Inputs found = Expand(argument);
    inputs.problems.insert(inputs.problems.end(), found.problems.begin(), found.problems.end());
    for (const Input& input : found.images) {
      std::error_code unreadable;
      if (seen.insert(fs::absolute(input.path, unreadable).lexically_normal()).second) {
        inputs.images.push_back(input);
      }
    }
  }
  return inputs;
}

}  // namespace fathom
