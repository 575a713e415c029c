#include <numeric>

#include "tests/support/support.h"
#include "trainer/ingest/folds.h"
#include "trainer/optimise/fit_network.h"

namespace fathom {
namespace {

std::vector<int> AllRows(const Examples& examples) {
  std::vector<int> rows(examples.inputs.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

TEST(Network, GradientsMatchFiniteDifferences) {
  const Examples batch{Matrix::Random(6, 3), Eigen::VectorXf::Random(6).array() + 4};
  Network network{{{{Matrix::Random(3, 5), RowVector::Random(5)},
                    {Matrix::Random(5, 4), RowVector::Random(4)},
                    {Matrix::Random(4, 1), RowVector::Random(1)}}}};
  for (const Loss loss : {Loss::kAbsolute, Loss::kQuantile}) {
    Network gradient;
    LossAndGradient(network, batch, loss, gradient);
    const auto check = [&](auto& parameters, const auto& derivatives) {
      for (int i = 0; i < parameters.size(); ++i) {
        const float original = parameters(i);
        const auto loss_at = [&](float change) {
          Network unused;
          parameters(i) = original + change;
          return LossAndGradient(network, batch, loss, unused);
        };
        EXPECT_NEAR((loss_at(1e-3f) - loss_at(-1e-3f)) / 2e-3, derivatives(i), 1e-3);
        parameters(i) = original;
      }
    };
    for (int i = 0; i < 3; ++i) {
      EXPECT_GT(gradient.layers[i].weights.norm(), 5e-3);
      check(network.layers[i].weights, gradient.layers[i].weights);
      check(network.layers[i].bias, gradient.layers[i].bias);
    }
  }
}

TEST(Network, BothOptimisersLearnACurveFromUnscaledInputs) {
  const Matrix unit = Matrix::Random(2000, 2);
  const Examples examples{unit.array() * 50 + 300, unit.col(0).cwiseAbs() + unit.col(1)};
  for (const Optimiser optimiser : {Optimiser::kAdam, Optimiser::kRprop}) {
    const Network network =
        FitNetwork(examples, AllRows(examples), {.optimiser = optimiser, .epochs = 150});
    EXPECT_LT((network.Predict(examples.inputs) - examples.targets).cwiseAbs().mean(), 0.02);
  }
}

TEST(Network, TheQuantileLossFindsTheNinthDecile) {
  Examples examples{Matrix::Random(20'000, 1)};
  const Eigen::ArrayXf widths = examples.inputs.col(0).array().exp();
  examples.targets = widths * Eigen::ArrayXf::Random(20'000).abs();
  const Network network =
      FitNetwork(examples, AllRows(examples), {.loss = Loss::kQuantile, .epochs = 20});
  EXPECT_LT((network.Predict(examples.inputs).array().exp() / widths - 0.9f).abs().mean(), 0.02);
}

TEST(Folds, KeepScenesWholeAndCutALoneSceneIntoRuns) {
  EXPECT_THAT(SplitIntoFolds(std::vector{7, 7, 7, 2, 9, 2, 4, 5}).of_pair,
              ElementsAre(0, 0, 0, 1, 2, 1, 2, 3));
  EXPECT_THAT(SplitIntoFolds(std::vector(8, 0)).of_pair, ElementsAre(0, 0, 1, 1, 2, 2, 3, 3));
  EXPECT_THAT(SplitIntoFolds(std::vector{0, 0, 0, 1, 0, 0, 0, 0}).of_pair,
              ElementsAre(0, 0, 1, 1, 2, 2, 3, 3));
}

}  // namespace
}  // namespace fathom
