// Bringing samples from the colour space that their file declares to sRGB.
#pragma once

#include <functional>
#include <string>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

// Codes of ITU-T H.273, as in HEIF's `nclx` and PNG's `cICP`.
inline constexpr int kPrimariesSrgb = 1;
inline constexpr int kTransferSrgb = 13;
inline constexpr int kTransferPq = 16;
inline constexpr int kTransferHlg = 18;

// What a file says of its samples. The default is sRGB.
struct ColourSpace {
  std::string icc;  // It comes before the other fields, unless they say HDR.
  int primaries = kPrimariesSrgb;
  int transfer = kTransferSrgb;
  double gamma = 0;        // If positive, light is the sample to this power, whatever `transfer`.
  bool full_range = true;  // Otherwise black and white are at 16 and 235 of 256.
  int bits = 8;
};

// Writes rows of samples to `srgb`, which has their size. The samples are grey, BGR, or CMYK with
// 0 for no ink, in 8 bits or in the low bits of 16.
using ColourConverter = std::function<void(const cv::Mat& samples, cv::Mat3b srgb)>;

// Null for 8-bit BGR that is sRGB already. A damaged profile counts as sRGB, as in browsers, and an
// unknown code is an error. `preview` is a sample of the image's pixels, by whose highlights HDR is
// tone-mapped.
absl::StatusOr<ColourConverter> ConverterToSrgb(const ColourSpace& space, const cv::Mat& preview);

}  // namespace fathom
