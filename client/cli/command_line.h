#pragma once

#include "client/cli/commands.h"

namespace fathom {

using VideoConverter = absl::Status (*)(const Context&, const StereoFlags&);

// The whole of `fathom`. Without `convert_video`, a video is handed to the program fathom-video,
// which alone links FFmpeg.
int RunCommandLine(int argc, char** argv, VideoConverter convert_video = nullptr);

}  // namespace fathom
