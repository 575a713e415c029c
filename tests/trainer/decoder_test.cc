#include <numeric>

#include "engine/stages/backbone/output.h"
#include "tests/support/support.h"
#include "trainer/fit/clearly_best.h"
#include "trainer/fit/targets.h"
#include "trainer/optimise/fit_decoder.h"

namespace fathom {
namespace {

constexpr Grid kGrid{6, 5};

TEST(Decoder, ItsGradientMatchesFiniteDifferencesAroundHoles) {
  const Matrix cells = Matrix::Random(kGrid.cells(), 20);
  cv::Mat1f truth = Noise(kGrid.size() * kMatteSide, CV_32F, 1, 0, 1);
  truth(cv::Rect(3, 2, 9, 6)) = NAN;
  TokenSample sample{PackedTokens({kGrid, cells}), Noise(truth.size(), CV_8UC3, 2),
                     ExactTarget(truth)};
  sample.target.scale_invariance = 0.7f;
  Decoder decoder = RandomDecoder(MatteDecoder(20), 1);
  decoder.layers[Decoder::kOutput].weights *= 20;
  Decoder gradient = decoder;
  for (Layer& layer : gradient.layers) layer = {layer.weights * 0, layer.bias * 0};
  Decoder::LayerInputs activations;
  Matrix outputs = decoder.Run(cells, kGrid, activations);
  DepthLoss(sample, outputs);
  outputs.middleCols(kDoubt * kFieldValues, kFieldValues).setZero();  // The loss leaves doubt out.
  BackPropagate(decoder, cells, kGrid, activations, outputs, gradient);
  for (int i = 0; i < decoder.layers.size(); ++i) {
    const Layer& result = gradient.layers[i];
    const float length = std::hypot(result.weights.norm(), result.bias.norm());
    const auto loss_at = [&](float distance) {
      Decoder moved = decoder;
      moved.layers[i].weights += result.weights * (distance / length);
      moved.layers[i].bias += result.bias * (distance / length);
      Matrix moved_outputs = moved.Run(cells, kGrid);
      return DepthLoss(sample, moved_outputs);
    };
    EXPECT_NEAR((loss_at(2e-3f) - loss_at(-2e-3f)) / 4e-3f, length, 0.03 * length) << "layer " << i;
  }
}

// The tokens say nothing of where the bars are, so only the pixels can place them.
TEST(Decoder, LearnsToFindThinBarsByColourAndToDoubtWhatItCannotKnow) {
  const Tokens tokens{kGrid, Matrix::Zero(kGrid.cells(), 4), RowVector::Zero(4)};
  const auto railing = [&](int seed) {
    cv::Mat3b image(kGrid.size() * kMatteSide, cv::Vec3b(200, 200, 200));
    cv::Mat1f truth(image.size(), 1.0f);
    for (int x = seed % 5; x < image.cols; x += 5) {
      image.col(x) = cv::Vec3b(40, 40, 40);
      truth.col(x) = 0.0f;
    }
    truth.rowRange(0, 10) += Noise({image.cols, 10}, CV_32F, seed + 1, -0.5, 0.5);
    return TokenSample{PackedTokens(tokens), image, ExactTarget(truth)};
  };
  const std::array samples = {railing(0), railing(1), railing(2), railing(3)};
  const std::array all = {samples.data(), &samples[1], &samples[2], &samples[3]};
  const Decoder decoder = FitDecoder(all, {}, {600, 5e-3f});

  const TokenSample fresh = railing(4);
  const BackboneOutput output = DecodeMatte(tokens, decoder, fresh.colours);
  const cv::Mat1f errors = cv::abs(output.log_depth - fresh.target.log_depth);
  EXPECT_LT(cv::mean(errors.rowRange(14, errors.rows))[0], 0.05);
  EXPECT_GT(cv::mean(output.doubt.row(0))[0], 2 * cv::mean(output.doubt.row(8))[0]);
}

TEST(Target, KeepsTheGuidesOutlinesAndSkyButTakesTheSensorsMetres) {
  cv::Mat1f guide(40, 60, 1.0f);
  guide.colRange(30, 60) = 2.0f;
  guide.rowRange(0, 8) = 4.0f;
  cv::Mat1f measured = guide + 0.5f;
  measured.rowRange(0, 12) = NAN;
  for (int x = 28; x < 32; ++x) measured.col(x).rowRange(12, 40) = 1.5f + (x - 27) / 5.0f;
  EXPECT_LT(LargestDifference(SensorTarget(measured, guide).log_depth, guide + 0.5f), 0.01);

  const Target alone = SensorTarget(measured, {});
  EXPECT_EQ(alone.weights(30, 10), 1);
  EXPECT_LT(alone.weights(30, 28), 0.2);
  EXPECT_LT(alone.weights(2, 10), 0.02);
}

TEST(ClearlyBest, AcceptsASteadyGainAndNotOneThatASingleSceneMakes) {
  std::vector<int> pairs(24);
  std::iota(pairs.begin(), pairs.end(), 0);
  std::vector<int32_t> scenes = pairs;
  Matrix errors = Matrix::Constant(24, 3, 0.2f);
  errors.col(2).head(10).fill(0.1f);
  EXPECT_EQ(ClearlyBest(errors, pairs, scenes), 2);
  std::fill_n(scenes.begin(), 10, 0);
  EXPECT_EQ(ClearlyBest(errors, pairs, scenes), 0);
  EXPECT_EQ(ClearlyBest(errors.topRows(3), std::span(pairs).first(3), scenes), 0);
}

}  // namespace
}  // namespace fathom
