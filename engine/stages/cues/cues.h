// Computes Mohaghegh's monocular depth cues for each 16x16 patch of the frame.
#pragma once

#include <array>
#include <string_view>

#include "engine/base/grids.h"
#include "engine/simd/gradient.h"
#include "engine/simd/matrix.h"
#include "engine/stages/rectify/frame.h"

namespace fathom {

inline constexpr int kPatchSide = kFrameGrid.width / kPatchGrid.width;

// Holds the input to the cues: the frame, with its outermost pixels replaced by a reflection of the
// interior, since an image border says nothing about depth.
struct CueSource {
  explicit CueSource(const Frame& frame);

  cv::Mat3b colour;
  cv::Mat1b grey;
  cv::Mat1f brightness;  // `grey` as floats.
  Gradient gradient;
};

// Each cue function returns one row per patch, in row-major order.
Matrix TextureCue(const CueSource& source);    // 256 LBP bins, variance and entropy.
Matrix BlurCue(const CueSource& source);       // The width of edges, and their strength.
Matrix ColourCue(const CueSource& source);     // HSV means and histograms, and Lab lightness.
Matrix StructureCue(const CueSource& source);  // Edge orientations at two scales. Not in the paper.

struct Cue {
  std::string_view name;
  int length;
  Matrix (*measure)(const CueSource&);
};

inline constexpr auto kCues = std::to_array<Cue>({
    {"texture", 258, TextureCue},
    {"blur", 2, BlurCue},
    {"colour", 12, ColourCue},
    {"structure", 16, StructureCue},
});
inline constexpr int kCueCount = kCues.size();

using Cues = std::array<Matrix, kCueCount>;

Cues MeasureCues(const Frame& frame);

// Summarise() shortens the cues by pooling the LBP bins by their number of brighter neighbours.
inline constexpr int kSummaryLength = 42;
Matrix Summarise(const Cues& cues);

}  // namespace fathom
