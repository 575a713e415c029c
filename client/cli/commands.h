// Declares the subcommands of `fathom` and their parsed flags.
#pragma once

#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/cli/context.h"
#include "client/cli/hints.h"
#include "engine/base/files.h"
#include "engine/dataset/simulate.h"
#include "engine/stereo/stereo.h"

namespace fathom {

struct EstimateFlags {
  std::vector<fs::path> inputs;
  fs::path out;
  std::set<std::string> formats = {"npy", "preview"};
  fs::path hint;
  bool skip_existing = false;
};

struct StereoFlags {
  fs::path input;
  fs::path out;
  // The fields below apply only to video.
  double start_seconds = 0;
  double end_seconds = std::numeric_limits<double>::infinity();
  double crf = 18;
  std::string preset = "superfast";

  bool IsVideo() const;  // The extension of `out` decides.
  absl::Status Check() const;
};

struct EvalFlags {
  fs::path dataset;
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

absl::Status RunEstimate(const Context& context, const EstimateFlags& flags);
absl::Status RunStereoPhoto(const Context& context, const StereoFlags& flags);
absl::Status RunEval(const Context& context, const EvalFlags& flags);
absl::Status RunLoad(const Context& context, const LoadFlags& flags);
absl::Status RunInfo(const Context& context);

// Photographs and videos share these functions. The request has no image yet.
v1::EstimateDepthRequest StereoRequest(const Context& context);
Layout LayoutOf(const Context& context);
void PrintStereo(const Context& context, const StereoFlags& flags,
                 const v1::EstimateDepthResponse& first, int64_t frames);

}  // namespace fathom
