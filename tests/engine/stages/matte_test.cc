#include "engine/stages/backbone/matte.h"

#include <cmath>

#include "engine/simd/interpolate.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

TEST(Matte, DrawsItsFormulaAtAnySize) {
  const cv::Size size(21, 14);
  const auto plane = [&](int seed, double reach) {
    return Noise(size, CV_32F, seed, -reach, reach);
  };
  const Matte matte{
      plane(1, 2), plane(2, 1), plane(3, 4), {plane(4, 0.01), plane(5, 0.01), plane(6, 0.01)}};
  OnEveryInstructionSet([&] {
    for (const cv::Size drawn : {size, cv::Size(16, 9), cv::Size(53, 71)}) {
      const cv::Mat3b image = Noise(drawn, CV_8UC3, 7);
      cv::Mat1f side = ResizePlane(matte.side, drawn);
      for (int channel = 0; channel < 3; ++channel) {
        cv::Mat colour;
        cv::extractChannel(image, colour, channel);
        side += ResizePlane(matte.gains[channel], drawn).mul(cv::Mat1f(colour));
      }
      Flat(side) = Flat(side).tanh();
      const cv::Mat1f expected =
          ResizePlane(matte.middle, drawn) + ResizePlane(matte.step, drawn).mul(side);
      EXPECT_LT(LargestDifference(Draw(matte, image), expected), 0.025) << drawn;
    }
  });
}

TEST(PixelShuffle, PutsEachTokensValuesInItsOwnSquareAndIsUndone) {
  const Grid grid{3, 2};
  const Matrix outputs = Matrix::Random(grid.cells(), 9);
  const cv::Mat1f plane = PixelShuffle(outputs, grid);
  EXPECT_EQ(plane(5, 4), outputs(4, 7));
  EXPECT_TRUE(PixelUnshuffle(plane, grid) == outputs);
}

}  // namespace
}  // namespace fathom
