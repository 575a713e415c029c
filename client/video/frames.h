#pragma once

namespace fathom {

// Returns whether the command line is `fathom-video frames`, by which the readers of data sets have
// a recording's video decoded. engine/dataset/layouts/video_frames.h describes the requests.
bool AsksForFrames(int argc, char** argv);

// Answers requests until standard input ends, and returns the exit code.
int ServeFrames();

}  // namespace fathom
