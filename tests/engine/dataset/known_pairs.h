// A fixture for the tests of a layout, which store the same pairs in it and expect them back.
#pragma once

#include "engine/dataset/pair.h"
#include "tests/support/support.h"

namespace fathom {

class KnownPairs : public testing::Test {
 protected:
  static constexpr int kCount = 3;
  static constexpr Intrinsics kLens = {50, 51, 30, 22};
  static inline const cv::Size kSize{64, 48};

  static cv::Mat3b Colour(int i) { return Noise(kSize, CV_8UC3, i + 1); }
  static cv::Mat1w Millimetres(int i) {
    cv::Mat1w depth = Noise(kSize, CV_16U, i + 1, 500, 6000);
    depth.row(i) = 0;
    return depth;
  }
  static cv::Mat1f Metres(int i) { return cv::Mat1f(Millimetres(i)) / 1000; }
  static std::string Png(const cv::Mat& image) { return Encoded(".png", image); }

  std::vector<Pair> Read(const fs::path& name, const DatasetOptions& options = {}) const {
    const Dataset dataset = Must(OpenDataset(temp / name, options));
    EXPECT_THAT(dataset.problems, IsEmpty());
    std::vector<Pair> pairs;
    pairs.reserve(dataset.pairs.size());
    for (const PairFiles& files : dataset.pairs) pairs.push_back(Must(ReadPair(files, {})));
    return pairs;
  }

  static void ExpectLens(const Pair& pair, const Intrinsics& expected) {
    const auto [fx, fy, cx, cy] = pair.frame.image.camera.intrinsics();
    EXPECT_THAT((std::array{fx, fy, cx, cy}),
                testing::Pointwise(testing::DoubleNear(1e-3),
                                   std::array{expected.fx, expected.fy, expected.cx, expected.cy}));
  }

  void ExpectKnownPairs(const fs::path& name, std::optional<Intrinsics> lens = kLens,
                        double tolerance_m = 1e-5) const {
    SCOPED_TRACE(name);
    const std::vector<Pair> pairs = Read(name);
    ASSERT_EQ(pairs.size(), kCount);
    for (int i = 0; i < kCount; ++i) {
      EXPECT_EQ(LargestDifference(pairs[i].frame.image.pixels, Colour(i)), 0);
      EXPECT_LE(LargestDifference(pairs[i].depth_m, Metres(i)), tolerance_m);
      ASSERT_EQ(pairs[i].frame.image.camera.known(), lens.has_value());
      if (lens) ExpectLens(pairs[i], *lens);
    }
  }

  const TempDir temp;
};

}  // namespace fathom
