#pragma once

#include "client/cli/video_support.h"

namespace fathom {

// Opens a video's frames for `fathom estimate`. It throws on any failure.
std::unique_ptr<FrameReader> OpenFrameReader(const fs::path& path, const VideoFlags& flags);

}  // namespace fathom
