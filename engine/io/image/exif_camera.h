#pragma once

#include "engine/io/image/image.h"

namespace fathom {

// Sets the image's camera from its EXIF, given that the camera's whole frame has the size `frame`.
// If the tags do not fit that frame, the camera gets no focal length, and `lens_doubt` says why.
void ReadExifCamera(cv::Size frame, Image& image);

}  // namespace fathom
