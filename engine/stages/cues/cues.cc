#include "engine/stages/cues/cues.h"

#include <bit>

#include <opencv2/imgproc.hpp>

#include "engine/stages/describe/binary_patterns.h"

namespace fathom {
namespace {

// Uniform patterns are grouped by their number of set bits, and all others share the last group.
constexpr int kPatternGroups = 10;

Matrix PatternGroups() {
  Matrix groups = Matrix::Zero(256, kPatternGroups);
  for (unsigned code = 0; code < 256; ++code) {
    groups(code, kUniformBin[code] < kUniformBins - 1 ? std::popcount(code) : kPatternGroups - 1) =
        1;
  }
  return groups.array().rowwise() / groups.colwise().sum().array();
}

}  // namespace

CueSource::CueSource(const Frame& frame) {
  constexpr int kMargin = 5;
  const cv::Rect inner(kMargin, kMargin, kFrameGrid.width - 2 * kMargin,
                       kFrameGrid.height - 2 * kMargin);
  constexpr int kReflect = cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED;
  cv::copyMakeBorder(frame.colour(inner), colour, kMargin, kMargin, kMargin, kMargin, kReflect);
  cv::copyMakeBorder(frame.grey(inner), grey, kMargin, kMargin, kMargin, kMargin, kReflect);
  grey.convertTo(brightness, CV_32F);
  gradient = GradientOf(brightness);
}

Cues MeasureCues(const Frame& frame) {
  const CueSource source(frame);
  Cues cues;
  for (int i = 0; i < kCueCount; ++i) cues[i] = kCues[i].measure(source);
  return cues;
}

Matrix Summarise(const Cues& cues) {
  static const Matrix kGroups = PatternGroups();
  const auto& [texture, blur, colour, structure] = cues;
  Matrix summary(kPatchGrid.cells(), kSummaryLength);
  summary << Multiply(texture.leftCols(256), kGroups), texture.rightCols(2), blur, colour,
      structure;
  return summary;
}

}  // namespace fathom
