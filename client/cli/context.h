#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "client/client.h"
#include "engine/base/files.h"
#include "engine/io/results/outputs.h"

namespace fathom {

// What every subcommand works with.
struct Context {
  Client client;
  v1::EstimateDepthRequest request;  // Complete but for the image.
  v1::GetModelInfoResponse model;
  fs::path models;  // Empty for a remote server.
  bool json;
  Outputs& outputs;

  // --fov comes before `fov_degrees`.
  Client::Reply EstimateFullSize(std::string image, std::optional<double> fov_degrees = {}) const;
};

// Requests in flight: enough to keep the workers busy while files are read and written.
int BatchConcurrency();

// One line on standard output, in one write. JSON can't hold a name that is not UTF-8, so such a
// value is made Printable(), and its exact bytes are added under the key "<key>_base64".
void PrintJson(const nlohmann::ordered_json& json);

}  // namespace fathom
