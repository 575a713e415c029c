// Scores as text, for the trainer and the command line alike.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace fathom {

std::string ScoreHeading(std::string_view title);

// `scores` is the result of ToJson(Scores).
std::string ScoreRow(std::string_view label, const nlohmann::ordered_json& scores);

// What a model's manifest says of its data and its cross-validation.
std::string DescribeManifest(const nlohmann::ordered_json& manifest);

}  // namespace fathom
