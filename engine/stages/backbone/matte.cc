#include "engine/stages/backbone/matte.h"

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/resize.h"

namespace fathom {
namespace {

// This is added to the variance, so that the noise of a flat wall is not amplified.
constexpr float kMinVariance = 1e-3f * 255 * 255;

cv::Mat1f MeanAround(const cv::Mat1f& plane, Grid grid) {
  return ResizePlane(PoolCells(plane, grid.size()), plane.size());
}

}  // namespace

LocalContrast::LocalContrast(const cv::Mat3b& image, Grid grid)
    : colours(ResizeImage(image, grid.size() * kMatteSide)) {
  std::array<cv::Mat1f, 3> channels;
  cv::split(cv::Mat3f(colours), channels.data());
  cv::Mat1f variance = cv::Mat1f::zeros(colours.size());
  for (int channel = 0; channel < 3; ++channel) {
    means[channel] = MeanAround(channels[channel], grid);
    Flat(variance) += (Flat(channels[channel]) - Flat(means[channel])).square() / 3;
  }
  inverse_deviation = MeanAround(variance, grid);
  Flat(inverse_deviation) = (Flat(inverse_deviation) + kMinVariance).rsqrt();
}

cv::Mat1f FieldOf(const Matrix& outputs, Grid grid, int field) {
  return PixelShuffle(outputs.middleCols(field * kFieldValues, kFieldValues), grid);
}

Matte MatteOf(const Matrix& outputs, Grid grid, const LocalContrast& contrast) {
  const cv::Size size = contrast.colours.size();
  // The softplus keeps the step positive, so that a positive `side` always means far.
  const cv::Mat1f step = FieldOf(outputs, grid, kStep);
  Flat(step) = Flat(step).max(0.0f) + (-Flat(step).abs()).exp().log1p();
  Matte matte{ResizePlane(FieldOf(outputs, grid, kMiddle), size), ResizePlane(step, size),
              PixelShuffle(outputs.rightCols(kSideValues), grid)};
  for (int channel = 0; channel < 3; ++channel) {
    cv::Mat1f& gain = matte.gains[channel];
    gain = ResizePlane(FieldOf(outputs, grid, kBlueGain + channel), size);
    Flat(gain) *= Flat(contrast.inverse_deviation);
    Flat(matte.side) -= Flat(gain) * Flat(contrast.means[channel]);
  }
  return matte;
}

}  // namespace fathom
