#pragma once

#include "engine/io/image/image.h"

namespace fathom {

// Sets the image's camera from its EXIF tags. `frame` is the size of the uncropped image. If the
// tags do not match that size, the camera gets no focal length, and `lens_doubt` says why.
void ReadExifCamera(cv::Size frame, Image& image);

}  // namespace fathom
