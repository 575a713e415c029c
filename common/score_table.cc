#include "common/score_table.h"

#include <array>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include "common/printable.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;
using Titled = std::pair<const char*, const char*>;  // A JSON key and its title.

constexpr auto kFolds =
    std::to_array<Titled>({{"scene_left_out", "new place"}, {"pair_left_out", "revisited place"}});

std::string DescribeSet(const Json& set, int number) {
  const Json& depth = set.at("depth_m");
  std::string text =
      absl::StrFormat("\n%s: %d pairs, depth from %.3g to %.3g m (median %.3g)\n",
                      Printable(set.value("name", absl::StrCat("Data set ", number))),
                      set.at("pairs").get<int>(), depth.at("min").get<double>(),
                      depth.at("max").get<double>(), depth.at("median").get<double>());
  for (const auto& [fold, title] : kFolds) {
    if (!set.at("cross_validation").contains(fold)) continue;
    text += ScoreHeading(title);
    for (const auto& [name, scores] : set.at("cross_validation").at(fold).items()) {
      text += ScoreRow(Printable(absl::StrReplaceAll(name, {{"_", " "}})), scores);
    }
  }
  return text;
}

}  // namespace

std::string ScoreHeading(std::string_view title) {
  std::string line = absl::StrFormat("%-16s%7s", title, "images");
  for (const auto& [key, heading] : kScoreColumns) absl::StrAppendFormat(&line, " %8s", heading);
  return line + "\n";
}

std::string ScoreRow(std::string_view label, const Json& scores) {
  std::string line = absl::StrFormat("  %-14s%7d", label, scores.at("images").get<int>());
  for (const auto& [key, heading] : kScoreColumns) {
    absl::StrAppendFormat(&line, " %8.4f", scores.at(key).get<double>());
  }
  return line + "\n";
}

std::string DescribeManifest(const Json& manifest) {
  std::string text =
      absl::StrFormat("Pairs: %d, scenes: %d, clusters: %d\n", manifest.at("pairs").get<int>(),
                      manifest.at("scenes").get<int>(), manifest.at("clusters").get<int>());
  for (int number = 0; const Json& set : manifest.at("data")) text += DescribeSet(set, ++number);
  for (const std::string note : manifest.at("notes"))
    absl::StrAppend(&text, "\nNote: ", Printable(note), "\n");
  return text;
}

}  // namespace fathom
