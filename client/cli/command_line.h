#pragma once

#include "client/cli/commands.h"

namespace fathom {

using VideoConverter = absl::Status (*)(const Context&, const StereoFlags&);

// Runs the `fathom` program. Without `convert_video`, a video is handed to fathom-video, the only
// program that links FFmpeg.
int RunCommandLine(int argc, char** argv, VideoConverter convert_video = nullptr);

}  // namespace fathom
