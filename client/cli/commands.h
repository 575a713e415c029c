// The subcommands of `fathom`. Each takes its parsed flags.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/cli/batch.h"
#include "engine/base/files.h"

namespace fathom {

struct EstimateFlags {
  std::vector<fs::path> inputs;
  fs::path out;
  std::set<std::string> formats = {"npy", "preview"};
  std::optional<double> png16_units_per_metre;
  bool skip_existing = false;
};

struct EvalFlags {
  fs::path dataset;
  std::optional<double> depth_units_per_metre;
  bool eigen_crop = false;
  fs::path report;
};

struct LoadFlags {
  std::vector<fs::path> inputs;
  int concurrency = 1;
  std::optional<double> rate;
  double seconds = 10;
};

absl::Status RunEstimate(const Context& context, const EstimateFlags& flags);
absl::Status RunEval(const Context& context, const EvalFlags& flags);
absl::Status RunLoad(const Context& context, const LoadFlags& flags);
absl::Status RunInfo(const Context& context);

}  // namespace fathom
