// Formats depth metrics as text tables, for both the trainer and the command line.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace fathom {

// The JSON key and the column heading of each metric.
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

// Summarizes the training data and the cross-validation scores in a model's manifest.
std::string DescribeManifest(const nlohmann::ordered_json& manifest);

}  // namespace fathom
