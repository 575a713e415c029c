// Tells which input a result came from, by sizes and times, since a film takes too long to read.
#pragma once

#include "client/cli/video_support.h"
#include "engine/io/results/outputs.h"

namespace fathom {

// The stamp changes with any of the clip's files, and with the part of it that `flags` choose.
Origin StampOf(const Clip& clip, const VideoFlags& flags = {});

// Returns whether the last result at `out` was made from the same input and evidence.
bool IsCurrent(const fs::path& out, const Origin& origin, Outputs& outputs);

// Fails, without --overwrite, if `out` is the result of another input that still exists.
absl::Status CheckNotAnothers(const fs::path& out, const fs::path& input, Outputs& outputs);

}  // namespace fathom
