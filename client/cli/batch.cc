#include "client/cli/batch.h"

#include <iostream>
#include <set>

#include <nlohmann/json.hpp>

#include "engine/base/parallel.h"
#include "engine/decode/image.h"

namespace fathom {
namespace {

absl::StatusOr<std::vector<Input>> Expand(const fs::path& argument) {
  std::error_code unreadable;  // Reading it will name the cause.
  if (!fs::is_directory(argument, unreadable))
    return std::vector<Input>(1, {argument, argument.filename()});
  ASSIGN_OR_RETURN(const std::vector<fs::path> files, ListFiles(argument));
  std::vector<Input> images;
  for (const fs::path& file : files) {
    if (HasImageExtension(file)) images.push_back({file, file.lexically_relative(argument), true});
  }
  if (images.empty()) return absl::NotFoundError(argument.string() + " holds no images");
  return images;
}

}  // namespace

Inputs FindInputs(const std::vector<fs::path>& arguments) {
  Inputs inputs;
  std::set<fs::path> seen;
  for (const fs::path& argument : arguments) {
    const absl::StatusOr<std::vector<Input>> found = Expand(argument);
    if (!found.ok()) {
      inputs.problems.push_back(found.status());
      continue;
    }
    for (const Input& input : *found) {
      std::error_code unreadable;
      if (seen.insert(fs::absolute(input.path, unreadable).lexically_normal()).second) {
        inputs.images.push_back(input);
      }
    }
  }
  return inputs;
}

Client::Reply Context::EstimateFullSize(std::string image) const {
  v1::EstimateDepthRequest whole = request;
  whole.set_image(std::move(image));
  whole.set_full_size(true);
  return client.Estimate(whole);
}

int BatchConcurrency() { return AvailableCpus() + 1; }

void PrintJson(const nlohmann::ordered_json& json) {
  std::cout << json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n"
            << std::flush;
}

}  // namespace fathom
