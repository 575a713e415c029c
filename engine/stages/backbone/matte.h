// Describes depth in a form that can be drawn sharply at any resolution. Each pixel lies on the
// near or the far side of a step, and its own colour helps to decide which:
//
//   log depth = middle + step * saturate(side + gains . colour)
//
// The decoder predicts these planes. It knows that a railing is darker than the street behind it,
// even though it cannot place each bar. Where there is no outline, `step` is near 0, and so no
// texture shows in the depth.
#pragma once

#include <array>
#include <cfloat>

#include "engine/stages/backbone/decoder.h"

namespace fathom {

// A decoder outputs these smooth fields, with kFieldSide values along one side of a token, and then
// `side`, with kMatteSide values. Doubt is the logarithm of the error that the decoder expects.
enum MatteField : uint8_t { kMiddle, kStep, kBlueGain, kGreenGain, kRedGain, kDoubt, kMatteFields };
inline constexpr int kFieldSide = 2;
inline constexpr int kFieldValues = kFieldSide * kFieldSide;
inline constexpr int kMatteSide = 7;
inline constexpr int kSideValues = kMatteSide * kMatteSide;

constexpr DecoderShape MatteDecoder(int inputs) {
  return {inputs, 96, kMatteFields * kFieldValues + kSideValues};
}

// saturate() is a rational approximation of tanh, which reaches 1 at this argument.
inline constexpr float kSaturated = 3;

// A decoder's gains apply to colour that is standardised over about one token. Each plane has
// kMatteSide pixels for a token.
struct LocalContrast {
  LocalContrast(const cv::Mat3b& image, Grid grid);

  cv::Mat3b colours;
  std::array<cv::Mat1f, 3> means;
  cv::Mat1f inverse_deviation;
};

struct Matte {
  cv::Mat1f middle;
  cv::Mat1f step;
  cv::Mat1f side;
  std::array<cv::Mat1f, 3> gains;  // These multiply blue, green and red, from 0 to 255.

  bool empty() const { return middle.empty(); }
};

// Returns one of the smooth fields in a decoder's `outputs`.
cv::Mat1f FieldOf(const Matrix& outputs, Grid grid, int field);

// Returns a matte whose planes have the size of those of `contrast`.
Matte MatteOf(const Matrix& outputs, Grid grid, const LocalContrast& contrast);

// Returns log depth at the size of `image`, which must be at least 16 pixels wide. It is
// clamped to `range`.
cv::Mat1f Draw(const Matte& matte, const cv::Mat3b& image, cv::Vec2f range = {-FLT_MAX, FLT_MAX});

}  // namespace fathom
