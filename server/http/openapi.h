#pragma once

#include <nlohmann/json_fwd.hpp>

namespace fathom {

// Returns openapi.json, with the options and formats filled in from the tables that define them.
nlohmann::ordered_json DescribeApi();

}  // namespace fathom
