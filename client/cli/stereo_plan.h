// Chooses what `fathom stereo` converts, and the names of its results.
#pragma once

#include <vector>

#include "client/cli/inputs.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

struct StereoJob {
  Input input;
  fs::path out;
};

struct StereoPlan {
  std::vector<StereoJob> images;
  std::vector<StereoJob> videos;
  std::vector<absl::Status> problems;
  int already_stereo = 0;  // So many of a folder's files are passed over for their names.
  bool folder = false;     // The input is a folder.
};

// `out` is a file if it has the extension of a picture or a video, and otherwise a folder. If it is
// empty, results go beside their inputs.
absl::StatusOr<StereoPlan> PlanStereo(const fs::path& input, const fs::path& out,
                                      const v1::Stereo& stereo);

}  // namespace fathom
