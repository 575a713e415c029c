// What the subcommands share for sending many files.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "client/client.h"
#include "engine/base/files.h"

namespace fathom {

struct Input {
  fs::path path;
  fs::path relative;  // To the folder that it was found in; its name if it was given by itself.
};

struct Inputs {
  std::vector<Input> images;
  std::vector<absl::Status>
      problems;  // One for each folder that gave no image, or could not be read.
};

// Files are taken as they are, and folders are walked for images other than Fathom's own
// results. None is listed twice.
Inputs FindInputs(const std::vector<fs::path>& arguments);

// What every subcommand works with.
struct Context {
  Client client;
  v1::EstimateDepthRequest request;  // Complete but for the image.
  v1::GetModelInfoResponse model;
  fs::path models;  // Empty for a remote server.
  bool json;

  Client::Reply EstimateFullSize(std::string image, std::optional<double> fov_degrees = {}) const;
};

// Requests in flight: enough to keep the workers busy while files are read and written.
int BatchConcurrency();

// One line on standard output, in one write. Bytes that are not UTF-8 become U+FFFD.
void PrintJson(const nlohmann::ordered_json& json);

}  // namespace fathom
