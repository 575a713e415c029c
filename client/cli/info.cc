#include <iostream>

#include <absl/strings/str_join.h>
#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "common/reply_summary.h"
#include "common/score_table.h"

namespace fathom {

absl::Status RunInfo(const Context& context) {
  const nlohmann::ordered_json info = Summarise(context.model);
  if (context.json) {
    PrintJson(info);
  } else {
    std::cout << "Model version " << info["model_version"] << "\nMethods: "
              << absl::StrJoin(info["methods"].get<std::vector<std::string>>(), ", ") << "\n"
              << DescribeManifest(info["manifest"]);
  }
  return absl::OkStatus();
}

}  // namespace fathom
