#pragma once

#include "client/cli/commands.h"

namespace fathom {

// Runs the `fathom` program. Without `video`, a command that has a video is handed to fathom-video,
// the only program that links FFmpeg.
int RunCommandLine(int argc, char** argv, const VideoSupport* video = nullptr);

}  // namespace fathom
