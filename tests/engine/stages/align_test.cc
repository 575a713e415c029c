#include "engine/stages/align/align.h"

#include "tests/support/support.h"

namespace fathom {
namespace {

class Aligning : public testing::Test {
 protected:
  Aligning() { shape(box) = 0; }

  Evidence Everywhere(const cv::Mat1f& log_depth) const {
    return {log_depth, cv::Mat1f::ones(shape.size())};
  }

  cv::Mat1f shape = cv::Mat1f(60, 80, 1.5f);  // A wall, with a box in front of it.
  const cv::Rect box{30, 20, 24, 30};
};

TEST_F(Aligning, WithoutEvidenceTheShapeStaysAndHasNoSupport) {
  const Alignment aligned = Align(shape, {shape + 1, cv::Mat1f::zeros(shape.size())});
  EXPECT_EQ(LargestDifference(aligned.log_depth, shape), 0);
  EXPECT_FALSE(cv::hasNonZero(aligned.support));
}

TEST_F(Aligning, AThingWithoutEvidenceKeepsItsShapeAtTheScaleOfItsSurroundings) {
  Evidence evidence = Everywhere(shape + 0.7);
  evidence.weight(box) = 0;
  evidence.log_depth(box) = std::nanf("");
  const Alignment aligned = Align(shape, evidence);
  EXPECT_LT(LargestDifference(aligned.log_depth, shape + 0.7), 1e-4);
  EXPECT_GT(aligned.support(5, 5), 0.8);
  EXPECT_LT(aligned.support(35, 42), 0.3);
}

TEST_F(Aligning, ACorrectionStopsAtAnOutline) {
  cv::Mat1f truth = shape.clone();
  truth(box) += 0.25;
  const Alignment aligned = Align(shape, Everywhere(truth));
  EXPECT_LT(LargestDifference(aligned.log_depth, truth), 0.02);
}

TEST_F(Aligning, GrossOutliersHardlyMoveIt) {
  for (int seed = 0; seed < 5; ++seed) {
    cv::Mat1f measured = shape - 0.4;
    cv::add(measured, Noise(shape.size(), CV_32F, seed, 1, 3), measured,
            Noise(shape.size(), CV_8U, seed + 9) < 26);
    EXPECT_LT(LargestDifference(Align(shape, Everywhere(measured)).log_depth, shape - 0.4), 0.02);
  }
}

}  // namespace
}  // namespace fathom
