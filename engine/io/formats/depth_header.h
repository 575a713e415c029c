// Reads a depth file's size without decoding it, so that a server can apply its limits first.
// OpenCV has no call for that, so the headers of PGM, PFM and EXR are parsed here.
#pragma once

#include <string_view>

#include "engine/io/image/header.h"

namespace fathom {

// Takes npy, PGM, PFM, EXR, and every format that ReadHeader() takes.
absl::StatusOr<Header> ReadDepthHeader(std::string_view bytes);

}  // namespace fathom
