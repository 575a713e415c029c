// Says in JSON what a reply holds beside its maps, for --json, HTTP and Python.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "fathom/v1/depth.pb.h"

namespace fathom {

inline std::string_view ScaleName(const v1::EstimateDepthResponse& reply) {
  return reply.scale() == v1::SCALE_METRIC ? "metric" : "relative";
}

// Returns the API's name of the scale reason, in lower case and without its prefix, such as
// "known_place".
std::string ScaleCode(const v1::EstimateDepthResponse& reply);

nlohmann::ordered_json Summarise(const v1::EstimateDepthResponse& reply);
nlohmann::ordered_json Summarise(const v1::GetModelInfoResponse& info);

}  // namespace fathom
