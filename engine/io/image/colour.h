// Converts samples to sRGB from the colour space that their file declares.
#pragma once

#include <functional>
#include <string>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

// These code points are from ITU-T H.273, as used in HEIF's `nclx` and PNG's `cICP`.
inline constexpr int kPrimariesSrgb = 1;
inline constexpr int kTransferSrgb = 13;
inline constexpr int kTransferPq = 16;
inline constexpr int kTransferHlg = 18;

inline bool IsHdr(int transfer) { return transfer == kTransferPq || transfer == kTransferHlg; }

// The colour space that a file declares. The default is sRGB.
struct ColourSpace {
  std::string icc;  // An ICC profile overrides the other fields, unless `transfer` is HDR.
  int primaries = kPrimariesSrgb;
  int transfer = kTransferSrgb;
  double gamma = 0;        // If positive, this exponent overrides `transfer`.
  bool full_range = true;  // If false, black is at 16 and white at 235 on an 8-bit scale.
  int bits = 8;
};

// Writes rows of samples to `srgb`, which has their size. The samples are grey, BGR, or CMYK with
// 0 for no ink, in 8 bits or in the low bits of 16.
using ColourConverter = std::function<void(const cv::Mat& samples, cv::Mat3b srgb)>;

// Returns a converter, or null for 8-bit BGR that is already sRGB. A damaged profile counts as
// sRGB, as in browsers, and an unknown code point is an error. `preview` is a subsample of the
// image, whose highlights set the tone mapping for HDR.
absl::StatusOr<ColourConverter> ConverterToSrgb(const ColourSpace& space, const cv::Mat& preview);

}  // namespace fathom
