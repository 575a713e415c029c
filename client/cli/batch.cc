#include "client/cli/batch.h"

#include <iostream>
#include <set>

#include <nlohmann/json.hpp>

#include "engine/base/parallel.h"
#include "engine/decode/image.h"
#include "engine/formats/mark.h"

namespace fathom {
namespace {

Inputs Expand(const fs::path& argument) {
  std::error_code unreadable;  // Reading it will name the cause.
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

Client::Reply Context::EstimateFullSize(std::string image,
                                        std::optional<double> fov_degrees) const {
  v1::EstimateDepthRequest whole = request;
  whole.set_image(std::move(image));
  whole.set_full_size(true);
  if (fov_degrees) whole.set_fov_degrees(*fov_degrees);
  return client.Estimate(whole);
}

int BatchConcurrency() { return AvailableCpus() + 1; }

void PrintJson(const nlohmann::ordered_json& json) {
  std::cout << json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n"
            << std::flush;
}

}  // namespace fathom
