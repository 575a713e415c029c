// Each vector kernel against a plain version, on every instruction set.
#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/simd/filter.h"
#include "engine/simd/gradient.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"
#include "engine/simd/resize.h"
#include "engine/simd/sample.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

// Calls `test` with sizes that end anywhere within a vector.
void ForRandomSizes(int min_width, const std::function<void(cv::Size, int seed)>& test) {
  OnEveryInstructionSet([&] {
    cv::RNG random(7);
    for (int seed = 0; seed < 25; ++seed) {
      const cv::Size size(random.uniform(min_width, 150), random.uniform(2, 30));
      SCOPED_TRACE(testing::Message() << size);
      test(size, seed);
    }
  });
}

TEST(Simd, ProductsMatchEigen) {
  ForRandomSizes(1, [](cv::Size size, int seed) {
    const Matrix a = Matrix::Random(size.height, seed + 1);
    const Matrix b = Matrix::Random(seed + 1, size.width);
    const Matrix expected = a.lazyProduct(b);
    const Matrix a_transposed = a.transpose();
    EXPECT_TRUE(Multiply(a, b).isApprox(expected, 1e-5));
    EXPECT_TRUE(Multiply(a_transposed.transpose(), b).isApprox(expected, 1e-5));

    Matrix wide = Matrix::Ones(size.height, size.width + 2);
    MultiplyInto(a, b, wide.middleCols(1, size.width));
    EXPECT_TRUE(wide.middleCols(1, size.width).isApprox(expected, 1e-5));
    EXPECT_TRUE(wide.col(0).isOnes() && wide.rightCols(1).isOnes());
  });
}

TEST(Simd, FiltersMatchOpenCv) {
  ForRandomSizes(16, [](cv::Size size, int seed) {
    const cv::Mat1f plane = Noise(size, CV_32F, seed, 0, 1);
    const std::vector<float> taps = Noise({1 + 2 * (seed % 6), 1}, CV_32F, seed, -1, 1);
    cv::Mat1f expected;
    cv::sepFilter2D(plane, expected, -1, taps, taps, {-1, -1}, 0, cv::BORDER_REPLICATE);
    EXPECT_LT(LargestDifference(FilterColumns(FilterRows(plane, taps), taps), expected), 1e-4);
  });
}

TEST(Simd, PoolingIsTheMeanOfEachCell) {
  ForRandomSizes(16, [](cv::Size cells, int seed) {
    const cv::Size cell(1 + seed % 3, 1 + seed % 4);
    const cv::Mat1f plane =
        Noise({cells.width * cell.width, cells.height * cell.height}, CV_32F, seed);
    cv::Mat1f expected;
    cv::resize(plane, expected, cells, 0, 0, cv::INTER_AREA);
    EXPECT_LT(LargestDifference(PoolCells(plane, cells), expected), 1e-3);
  });
}

TEST(Simd, GradientsMatchAtan2AndSharesAddUp) {
  ForRandomSizes(18, [](cv::Size size, int seed) {
    const cv::Mat1f plane = Noise({size.width, size.height + 1}, CV_32F, seed, 0, 1);
    Gradient gradient;
    ComputeGradient(plane, gradient);
    cv::Mat1f share(gradient.turns.size());
    OrientationBinWeights(gradient, 3, 8, 0.5f, share[0]);
    share.forEach([&](float found, const int* at) {
      const int y = at[0];
      const int x = at[1];
      const float dx = plane(y + 1, x + 2) - plane(y + 1, x);
      const float dy = plane(y + 2, x + 1) - plane(y, x + 1);
      const double turns = std::atan2(dy, dx) / CV_2PI;
      ASSERT_NEAR(gradient.magnitude(y, x), std::hypot(dx, dy), 1e-5);
      ASSERT_NEAR(std::remainder(gradient.turns(y, x) - turns, 1), 0, 0.1 / 360);
      const double bins_away = std::abs(std::remainder(turns * 16 - 3, 8));
      ASSERT_NEAR(found, std::hypot(dx, dy) * std::max(0.0, 1 - bins_away), 0.01);
    });
  });
}

TEST(Simd, SamplingIsExactOnARampAndClampsOutside) {
  ForRandomSizes(16, [](cv::Size size, int seed) {
    cv::Mat1f ramp(20, 30);
    ramp.forEach([](float& value, const int* at) { value = 100 * at[0] + at[1]; });
    const cv::Mat1f x = Noise(size, CV_32F, seed, -5, 35);
    const cv::Mat1f y = Noise(size, CV_32F, seed + 100, -5, 25);
    cv::Mat1f sampled;
    SampleBilinear(ramp, x, y, sampled);
    const cv::Mat1f expected = 100 * cv::min(cv::max(y, 0), 19) + cv::min(cv::max(x, 0), 29);
    EXPECT_LT(LargestDifference(sampled, expected), 1e-3);
  });
}

TEST(Simd, PlanesResizeAsInOpenCv) {
  ForRandomSizes(1, [](cv::Size size, int seed) {
    const cv::Mat1f plane = Noise({1 + 5 * seed, 1 + seed}, CV_32F, seed, 0, 1);
    cv::Mat1f expected;
    cv::resize(plane, expected, size);
    EXPECT_LT(LargestDifference(ResizePlane(plane, size), expected), 1e-4);
  });
}

TEST(Simd, ImagesShrinkByAreaAndGrowBilinearly) {
  ForRandomSizes(1, [](cv::Size size, int seed) {
    const cv::Size larger = size * (1 + seed % 3) + cv::Size(seed % 5, seed % 2);
    const cv::Mat3b big = Noise(larger, CV_8UC3, seed);
    cv::Mat3b expected;
    cv::resize(big, expected, size, 0, 0, cv::INTER_AREA);
    EXPECT_LE(LargestDifference(ResizeImage(big, size), expected), 1);
    const cv::Mat3b small = Noise(size, CV_8UC3, seed);
    cv::resize(small, expected, larger);
    EXPECT_LE(LargestDifference(ResizeImage(small, larger), expected), 1);
  });
}

}  // namespace
}  // namespace fathom
