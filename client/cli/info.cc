#include <iostream>

#include <absl/strings/str_join.h>
#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "common/score_table.h"
#include "proto/conversions.h"

namespace fathom {

absl::Status RunInfo(const Context& context) {
  const v1::GetModelInfoResponse& info = context.model;
  const auto manifest = nlohmann::ordered_json::parse(info.manifest_json());
  std::vector<std::string_view> methods;
  for (const int method : info.methods()) methods.push_back(Name(static_cast<v1::Method>(method)));
  if (context.json) {
    PrintJson(
        {{"model_version", info.model_version()}, {"methods", methods}, {"manifest", manifest}});
  } else {
    std::cout << "Model version " << info.model_version()
              << "\nMethods: " << absl::StrJoin(methods, ", ") << "\n"
              << DescribeManifest(manifest);
  }
  return absl::OkStatus();
}

}  // namespace fathom
