// Reads what an HTTP request asks to have estimated, and in which files.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "server/http/messages.h"

namespace fathom {

inline constexpr std::string_view kDepthPath = "/v1/depth";
inline constexpr std::string_view kStereoPath = "/v1/stereo";

// This format is the reply's summary, which the command line prints with --json.
inline constexpr std::string_view kJsonFormat = "json";

// The first format of each path is its default.
std::vector<std::string_view> FormatsAt(std::string_view path);
int OptionUsesAt(std::string_view path);

struct Order {
  v1::EstimateDepthRequest request;
  std::vector<std::string_view> formats;
  std::optional<double> timeout_seconds;
};

// Takes the options from the query and from any form, and moves the image out of the body.
absl::StatusOr<Order> ReadOrder(HttpRequest& http);

}  // namespace fathom
