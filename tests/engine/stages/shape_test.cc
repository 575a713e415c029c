#include "engine/stages/align/shape.h"

#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

// A floor from 1 metre away at the bottom to 10 metres at the top, and its relative inverse depth.
class Shape : public testing::Test {
 protected:
  Shape() {
    for (int y = 0; y < truth.rows; ++y) {
      const float inverse = 0.1f + 0.9f * y / (truth.rows - 1);
      truth.row(y) = -std::log(inverse);
      shape.row(y) = 7 * inverse - 0.3f;
    }
  }

  cv::Mat1f truth = cv::Mat1f(120, 160);
  cv::Mat1f shape = cv::Mat1f(120, 160);
};

TEST_F(Shape, TakesItsMetresFromACoarseGuessThatIsPartlyWrong) {
  cv::Mat1f guess = ResizePlane(truth, {80, 60});
  cv::Mat1f noise(guess.size());
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, 0, 0.05);
  guess += noise;
  guess(cv::Rect(0, 30, 30, 30)) += 1.5;
  EXPECT_LT(LargestDifference(LogDepthOfShape(shape, guess), truth), 0.05);
}

TEST_F(Shape, TheSkyIsFarButBoundedAndLeavesTheGroundAlone) {
  shape += 2;
  shape.rowRange(0, 40) = 0;
  cv::Mat1f guess = truth.clone();
  guess.rowRange(0, 40) = 0.7f;
  const cv::Mat1f found = LogDepthOfShape(shape, guess);
  EXPECT_LT(LargestDifference(found.rowRange(40, 120), truth.rowRange(40, 120)), 0.01);
  EXPECT_NEAR(found(0, 0) - found(40, 0), std::log(3.5), 0.3);
}

TEST_F(Shape, KeepsItsOrderAgainstTheGuess) {
  cv::Mat1f upside_down;
  cv::flip(truth, upside_down, 0);
  const cv::Mat1f found = LogDepthOfShape(shape, upside_down);
  EXPECT_TRUE(cv::checkRange(found, true, nullptr, -1, 4));
  EXPECT_GT(found(0, 0), found(119, 0) + 0.5);
}

TEST_F(Shape, WithoutAGuessIsARoom) {
  const cv::Mat1f found = LogDepthOfShape(shape, {});
  EXPECT_NEAR(std::exp(found(60, 0)), 3, 0.1);
  EXPECT_NEAR(found(0, 0) - found(119, 0), 2, 0.4);
}

TEST_F(Shape, AConstantShapeOrGuessIsHarmless) {
  for (const float value : {0.0f, 5.0f}) {
    const cv::Mat1f flat(shape.size(), value);
    EXPECT_EQ(LargestDifference(LogDepthOfShape(flat, truth), truth), 0);
    EXPECT_NEAR(LogDepthOfShape(flat, {})(5, 5), std::log(3), 1e-4);
    EXPECT_NEAR(LogDepthOfShape(shape, cv::Mat1f(1, 1, value))(5, 5), value, 1e-3);
  }
}

}  // namespace
}  // namespace fathom
