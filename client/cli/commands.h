// Declares the subcommands of `fathom` and their parsed flags.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/cli/context.h"
#include "client/cli/depth_maps.h"
#include "client/cli/stereo_plan.h"
#include "engine/base/files.h"
#include "engine/dataset/dataset.h"
#include "engine/dataset/simulate.h"

namespace fathom {

inline constexpr std::string_view kGreyVideoFormat = "grey-video";

struct EstimateFlags {
  std::vector<fs::path> inputs;
  fs::path out;
  std::set<std::string> formats = {"npy", "preview"};
  fs::path hint;
  bool skip_existing = false;
  bool sequence = false;
  bool videos = false;
  VideoFlags video;
};

struct StereoFlags {
  fs::path input;
  fs::path out;
  fs::path depth;
  std::optional<double> depth_units_per_metre;
  bool skip_existing = false;
  VideoFlags video;
};

struct EvalFlags {
  fs::path dataset;
  BagTopics topics;
  std::optional<double> depth_units_per_metre;
  bool eigen_crop = false;
  bool allow_misaligned = false;
  fs::path report;
  std::optional<Sensor> simulated;
  double outlier_share = 0;
};

struct LoadFlags {
  std::vector<fs::path> inputs;
  fs::path hint;
  int concurrency = 1;
  std::optional<double> rate;
  double seconds = 10;
};

absl::Status RunEstimate(const Context& context, const EstimateFlags& flags, const Inputs& inputs);
absl::Status RunStereo(const Context& context, const StereoFlags& flags, const StereoPlan& plan);
absl::Status RunEval(const Context& context, const EvalFlags& flags);
absl::Status RunLoad(const Context& context, const LoadFlags& flags);
absl::Status RunInfo(const Context& context);

}  // namespace fathom
