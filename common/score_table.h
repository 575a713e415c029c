// Scores as text, for the trainer and the command line alike.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace fathom {

// Each figure's JSON key and heading.
inline constexpr auto kScoreColumns =
    std::to_array<std::pair<const char*, const char*>>({{"abs_rel", "AbsRel"},
                                                        {"rmse", "RMSE"},
                                                        {"log10", "log10"},
                                                        {"delta1", "delta1"},
                                                        {"delta2", "delta2"},
                                                        {"delta3", "delta3"},
                                                        {"corr", "corr"},
                                                        {"median_corr", "med.corr"}});

std::string ScoreHeading(std::string_view title);

// `scores` is the result of ToJson(Scores).
std::string ScoreRow(std::string_view label, const nlohmann::ordered_json& scores);

// What a model's manifest says of its data and its cross-validation.
std::string DescribeManifest(const nlohmann::ordered_json& manifest);

}  // namespace fathom
