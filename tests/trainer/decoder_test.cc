#include "tests/support/support.h"
#include "trainer/optimise/fit_decoder.h"

namespace fathom {
namespace {

TEST(Decoder, ItsGradientMatchesFiniteDifferencesAroundHoles) {
  const Grid grid{6, 5};
  const Matrix cells = Matrix::Random(grid.cells(), 20);
  cv::Mat1f truth = Noise(grid.size() * kCellSide, CV_32F, 1, 0, 1);
  truth(cv::Rect(3, 2, 9, 6)) = NAN;
  const TokenSample sample(PackedTokens({grid, cells}), Standardiser(cells), truth, 0.7f);
  Decoder decoder = RandomDecoder(20, 1);
  decoder.layers[Decoder::kOutput].weights *= 20;
  Decoder gradient = decoder;
  for (Layer& layer : gradient.layers) layer = {layer.weights * 0, layer.bias * 0};
  Decoder unused = gradient;
  AddDecoderGradient(decoder, sample, gradient);
  for (int i = 0; i < decoder.layers.size(); ++i) {
    const Layer& result = gradient.layers[i];
    const float length = std::hypot(result.weights.norm(), result.bias.norm());
    const auto loss_at = [&](float distance) {
      Decoder moved = decoder;
      moved.layers[i].weights += result.weights * (distance / length);
      moved.layers[i].bias += result.bias * (distance / length);
      return AddDecoderGradient(moved, sample, unused);
    };
    EXPECT_NEAR((loss_at(2e-3f) - loss_at(-2e-3f)) / 4e-3f, length, 0.03 * length) << "layer " << i;
  }
}

}  // namespace
}  // namespace fathom
