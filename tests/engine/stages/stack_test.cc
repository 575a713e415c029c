#include "engine/stages/stack/stack.h"

#include "tests/support/support.h"

namespace fathom {
namespace {

TEST(Surroundings, AreMeansOverTheirAreas) {
  const Matrix patches = Matrix::Random(kPatchGrid.cells(), 2);
  Matrix out(kPatchGrid.cells(), 2 * kSurroundings);
  MeanOverSurroundings(patches, out);
  const cv::Mat1f plane = AsPlane(patches.col(1), kPatchGrid);
  const auto found = [&](int x, int y, int area) {
    return out(y * kPatchGrid.width + x, 2 * area + 1);
  };
  EXPECT_NEAR(found(5, 6, 0), cv::mean(plane({4, 4, 3, 2}))[0], 1e-5);
  EXPECT_NEAR(found(0, 0, 0), cv::mean(plane({0, 0, 2, 1}))[0], 1e-5);
  EXPECT_NEAR(found(5, 6, 6), cv::mean(plane({4, 7, 3, 8}))[0], 1e-5);
  EXPECT_NEAR(found(19, 14, 8), cv::mean(plane)[0], 1e-5);
}

TEST(Adapt, EqualsRetrainingTheOutputOnTheSimilarImages) {
  constexpr int kRows = 20'000;  // So many that the ridge hardly matters.
  const Eigen::VectorXf change = Eigen::VectorXf::Random(kAdaptedWidth) / 100;
  std::vector<Adaptation> adaptations;
  for (const float offset : {0.1f, 5.0f, 0.1f}) {
    const Matrix hidden = Matrix::Random(kRows, kAdaptedWidth);
    Eigen::VectorXf errors = (hidden * change).array() + offset;
    errors[7] = NAN;
    adaptations.push_back(MakeAdaptation(hidden, errors));
  }
  const Matrix query = Matrix::Random(10, kAdaptedWidth);
  const std::vector<Neighbour> similar = {{EntryOf(0)}, {EntryOf(2) + 1}};
  const Eigen::VectorXf expected = (query * change).array() + 0.1f;
  EXPECT_LT((Adapt(adaptations, similar, query) - expected).cwiseAbs().maxCoeff(), 0.005);
  EXPECT_TRUE(Adapt(adaptations, {}, query).isZero());
}

}  // namespace
}  // namespace fathom
