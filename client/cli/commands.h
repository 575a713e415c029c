// The subcommands of `fathom`. Each takes its parsed flags.
#pragma once

#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/cli/context.h"
#include "engine/base/files.h"
#include "engine/stereo/stereo.h"

namespace fathom {

struct EstimateFlags {
  std::vector<fs::path> inputs;
  fs::path out;
  std::set<std::string> formats = {"npy", "preview"};
  std::optional<double> png16_units_per_metre;
  std::vector<double> intrinsics;  // fx, fy, cx and cy, or nothing.
  bool skip_existing = false;
};

struct StereoFlags {
  fs::path input;
  fs::path out;
  StereoOptions stereo;
  // The rest is for video.
  v1::StreamSettings stream;
  double start_seconds = 0;
  double end_seconds = std::numeric_limits<double>::infinity();
  double crf = 18;
  std::string preset = "superfast";

  bool IsVideo() const;  // By the name of `out`.
  absl::Status Check() const;
};

struct EvalFlags {
  fs::path dataset;
  std::optional<double> depth_units_per_metre;
  bool eigen_crop = false;
  bool allow_misaligned = false;
  fs::path report;
};

struct LoadFlags {
  std::vector<fs::path> inputs;
  int concurrency = 1;
  std::optional<double> rate;
  double seconds = 10;
};

absl::Status RunEstimate(const Context& context, const EstimateFlags& flags);
absl::Status RunStereoPhoto(const Context& context, const StereoFlags& flags);
absl::Status RunEval(const Context& context, const EvalFlags& flags);
absl::Status RunLoad(const Context& context, const LoadFlags& flags);
absl::Status RunInfo(const Context& context);

// What photographs and videos share. The request lacks its image.
v1::EstimateDepthRequest StereoRequest(const Context& context, const StereoFlags& flags);
void PrintStereo(const Context& context, const StereoFlags& flags,
                 const v1::EstimateDepthResponse& first, int64_t frames);

}  // namespace fathom
