// Each vector kernel against a plain version, on every instruction set.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <opencv2/imgproc.hpp>

#include "engine/simd/byte_product.h"
#include "engine/simd/exponential.h"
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

TEST(Simd, ByteProductsAreExactEvenAtTheExtremes) {
  using Integers = Eigen::Matrix<int32_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  ForRandomSizes(1, [](cv::Size size, int seed) {
    const int rows = kByteRowStep * (1 + seed % 3);
    const int columns = kByteColumnStep * (1 + seed % 5);
    const int inner = kQuad * size.width;
    // Saturation would show where most values are at the ends of their range.
    const cv::Mat_<int8_t> weights =
        cv::max(Noise({inner, rows}, CV_8S, seed, -128, 128) * 4, -127);
    const cv::Mat1b levels =
        cv::min(Noise({kQuad * columns, size.width}, CV_8U, seed + 1) * 4, LargestLevel());
    Integers sums(rows, columns);
    ByteProduct({weights[0], inner, kQuad, rows, size.width, levels[0], columns, sums.data()});
    const Integers expected = Integers::NullaryExpr(rows, columns, [&](int row, int column) {
      int sum = 0;
      for (int k = 0; k < inner; ++k)
        sum += weights(row, k) * levels(k / kQuad, kQuad * column + k % kQuad);
      return sum;
    });
    EXPECT_TRUE(sums == expected);
    const int whole = inner / 64 * 64;
    EXPECT_EQ(SumOfBytes(weights[0], whole), std::accumulate(weights[0], weights[0] + whole, 0));
  });
}

TEST(Simd, ExponentialsAndLogLevelsMatchTheStandardLibrary) {
  ForRandomSizes(1, [](cv::Size size, int seed) {
    const cv::Mat1f logs = Noise(size, CV_32F, seed, -8, 8);
    cv::Mat1f values = Exponential(logs);
    EXPECT_LT((Flat(values) / Flat(logs).exp() - 1).abs().maxCoeff(), 1e-5);
    values(0) = 0;
    const cv::Mat1b levels = LogLevels(values, std::exp(-5.0f), std::exp(5.0f), 25.4f);
    EXPECT_EQ(levels(0), 0);
    for (int i = 1; i < size.area(); ++i)
      ASSERT_NEAR(levels(i), 1 + 25.4 * (5 - std::clamp(logs(i), -5.0f, 5.0f)), 0.501);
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
