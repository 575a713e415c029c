#include "client/cli/context.h"

#include <iostream>

#include <nlohmann/json.hpp>

#include "engine/base/parallel.h"

namespace fathom {

Client::Reply Context::EstimateFullSize(std::string image,
                                        std::optional<double> fov_degrees) const {
  v1::EstimateDepthRequest whole = request;
  whole.set_image(std::move(image));
  whole.set_full_size(true);
  if (fov_degrees && request.fov_degrees() == 0) whole.set_fov_degrees(*fov_degrees);
  return client.Estimate(whole);
}

int BatchConcurrency() { return AvailableCpus() + 1; }

void PrintJson(const nlohmann::ordered_json& json) {
  std::cout << json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n"
            << std::flush;
}

}  // namespace fathom
