#include <complex>

#include <opencv2/imgcodecs.hpp>

#include "engine/model/parameters.h"
#include "engine/model/store.h"
#include "engine/simd/filter.h"
#include "engine/stages/describe/binary_patterns.h"
#include "engine/stages/describe/embedding.h"
#include "engine/stages/describe/gabor.h"
#include "engine/stages/rectify/frame.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

template <class T>
T Clamped(const cv::Mat_<T>& plane, int y, int x) {
  return plane(std::clamp(y, 0, plane.rows - 1), std::clamp(x, 0, plane.cols - 1));
}

// Brightness changes along x only.
Pyramid VerticalStripes() {
  cv::Mat1b stripes(240, 320);
  stripes.forEach([](uint8_t& value, const int* at) { value = 128 + 80 * std::sin(at[1] * 0.64); });
  return Pyramid(stripes);
}

TEST(Describe, BinaryPatternsMatchAPlainVersion) {
  const cv::Mat1b grey = Noise({128, 9}, CV_8U, 1, 120, 136);
  const std::vector<cv::Point> ring = {{-1, -1}, {0, -1}, {1, -1}, {1, 0},
                                       {1, 1},   {0, 1},  {-1, 1}, {-1, 0}};
  cv::Mat1b expected(grey.size(), 0);
  expected.forEach([&](uint8_t& code, const int* at) {
    for (int bit = 0; bit < 8; ++bit) {
      code |= (Clamped(grey, at[0] + ring[bit].y, at[1] + ring[bit].x) > grey(at)) << bit;
    }
  });
  OnEveryInstructionSet([&] { EXPECT_EQ(LargestDifference(BinaryPatterns(grey), expected), 0); });
  EXPECT_EQ(std::ranges::count(kUniformBin, kUniformBins - 1), 256 - 58);
}

TEST(Describe, GaborEnergyMatchesTheTwoDimensionalFilter) {
  const cv::Mat1f plane = Noise({48, 20}, CV_32F, 2, -1, 1);
  const std::vector<float> envelope = GaussianTaps(kGaborSigma, kGaborRadius);
  const auto plain = [&](float across, float down) {
    cv::Mat1f energy(10, 48);
    energy.forEach([&](float& value, const int* at) {
      std::complex<float> sum;
      for (int y = -kGaborRadius; y <= kGaborRadius; ++y) {
        for (int x = -kGaborRadius; x <= kGaborRadius; ++x) {
          sum += Clamped(plane, 2 * at[0] + y, at[1] + x) *
                 std::polar(envelope[x + kGaborRadius] * envelope[y + kGaborRadius],
                            across * x + down * y);
        }
      }
      value = std::abs(sum);
    });
    return energy;
  };
  OnEveryInstructionSet([&] {
    const auto [one, mirrored] = GaborEnergies(plane, 1.3f, 0.7f);
    EXPECT_LT(LargestDifference(one, plain(1.3f, 0.7f)), 1e-5);
    EXPECT_LT(LargestDifference(mirrored, plain(1.3f, -0.7f)), 1e-5);
  });
}

TEST(Describe, StripesFillTheBinsOfTheirDirection) {
  const RowVector hog = DescribeHog(VerticalStripes()).colwise().mean();
  EXPECT_GT(hog[0], 0.99f * hog.head(8).sum());
  const RowVector gist = DescribeGist(VerticalStripes()).colwise().mean().segment(8, 8);
  EXPECT_GT(gist[0], 10 * gist[3]);
  EXPECT_NEAR(gist[0], gist[7], 1e-3);
  const RowVector surf = DescribeSurf(VerticalStripes()).colwise().mean();
  EXPECT_GT(surf[2], 0.1f);  // |dx|
  EXPECT_LT(surf[3], 1e-3);  // |dy|
  EXPECT_TRUE(DescribeLbp(VerticalStripes()).rowwise().sum().isOnes(1e-5));
}

TEST(Describe, ABorderChangesNothing) {
  const cv::Mat1b grey = Must(DecodeFrame(Must(ReadFile(RoomPhoto())))).grey;
  cv::Mat1b framed;
  cv::copyMakeBorder(grey(cv::Rect(4, 4, 312, 232)).clone(), framed, 4, 4, 4, 4,
                     cv::BORDER_CONSTANT, 255);
  EXPECT_EQ(Describe(framed), Describe(grey));
}

TEST(Describe, CorrelationMatchesFloats) {
  const RowVector a = RowVector::Random(kDescriptorCount * kComponents);
  const RowVector b = a + RowVector::Random(a.size());
  OnEveryInstructionSet([&] {
    const Correlations found = Correlate(Quantise(a), Quantise(b));
    for (int i = 0; i < kDescriptorCount; ++i) {
      const auto part = [&](const RowVector& v) {
        return v.segment(i * kComponents, kComponents).normalized();
      };
      EXPECT_NEAR(found[i], part(a).dot(part(b)), 2e-3);
    }
  });
}

TEST(Describe, ExposureMattersLessThanThePlace) {
  const Model model = Must(LoadVersion(Rooms("models"), 1));
  const auto signature = [&](const cv::Mat& image) {
    return Embed(model.parameters->embedding,
                 Describe(Must(DecodeFrame(Encoded(".png", image))).grey));
  };
  const cv::Mat photo = cv::imread(RoomPhoto());
  const Correlations dimmed = Correlate(signature(photo), signature(photo * 0.7));
  const Correlations other =
      Correlate(signature(photo), signature(cv::imread(Rooms("new/rgb/room00501_000.jpg"))));
  for (int i = 0; i < kOwnDescriptors; ++i) {
    EXPECT_GT(dimmed[i], other[i] + 0.3f) << kDescriptors[i].name;
  }
}

}  // namespace
}  // namespace fathom
