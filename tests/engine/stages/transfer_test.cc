#include <cmath>

#include "engine/stages/transfer/fuse.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

CoarseDepth Coarse(const cv::Mat1f& metres) {
  return PackCoarse(ResampleMeasured(metres, kViewGrid.size()));
}

TEST(DepthMaps, HolesNeverEnterAResize) {
  for (const cv::Size size : {cv::Size(640, 480), cv::Size(621, 187), cv::Size(55, 305)}) {
    cv::Mat1f metres(size, 2.5f);
    metres.setTo(0, Noise(size, CV_8U, 1) < 180);
    for (const float value : ResampleMeasured(metres, kViewGrid.size())) {
      ASSERT_TRUE(std::isnan(value) || std::abs(value - std::log(2.5f)) < 1e-5) << size;
    }
  }
}

TEST(DepthMaps, NoDepthIsInventedAtAnEdge) {
  cv::Mat1f metres(480, 640, 1.0f);
  metres.colRange(322, 640) = 4;
  for (const float value : ResampleMeasured(metres, kViewGrid.size())) {
    ASSERT_TRUE(value == 0 || value == std::log(4.0f));
  }
}

TEST(DepthMaps, PackingKeepsHolesAndHalfAPercent) {
  cv::Mat1f log_depth = Noise(kViewGrid.size(), CV_32F, 2, 0, std::log(12));
  log_depth(3, 4) = kHole;
  cv::Mat1f unpacked = Unpack(Pack(log_depth));
  EXPECT_TRUE(std::isnan(unpacked(3, 4)));
  unpacked(3, 4) = log_depth(3, 4) = 0;
  EXPECT_LT(LargestDifference(unpacked, log_depth), 0.005);
}

TEST(DepthMaps, FillingKeepsMeasurementsAndStaysWithinThem) {
  for (int seed = 0; seed < 20; ++seed) {
    const cv::Size size(1 + 7 * seed, 40 - seed);
    const cv::Mat1f values = Noise(size, CV_32F, seed, 2, 3);
    cv::Mat1b measured = Noise(size, CV_8U, seed + 50) < 1 + 10 * seed;
    measured(0, 0) = 255;
    const cv::Mat1f weights(measured / 255);
    const cv::Mat1f filled = FillHoles(values.mul(weights), weights);
    EXPECT_TRUE(cv::checkRange(filled, true, nullptr, 1.999, 3.001));
    EXPECT_LT(cv::norm(filled, values, cv::NORM_INF, measured), 1e-6);
  }
}

TEST(DepthMaps, OneFaintMeasurementFillsEverything) {
  cv::Mat1f weights(30, 40, 0.0f);
  weights(3, 5) = 0.01f;
  EXPECT_LT(LargestDifference(FillHoles(weights * 7, weights), cv::Mat1f(30, 40, 7.0f)), 1e-4);
}

TEST(Fuse, IsTheWeightedMeanOfLogDepthWithMirroredEntriesFlipped) {
  const std::vector<CoarseDepth> depths = {Coarse(Noise(kCoarseGrid.size(), CV_32F, 1, 1, 5)),
                                           Coarse(Noise(kCoarseGrid.size(), CV_32F, 2, 1, 5))};
  cv::Mat1f flipped;
  cv::flip(Unpack(depths[1]), flipped, 1);
  const std::vector<Neighbour> neighbours = {{0, 0, 0.75f}, {3, 0, 0.25f}};
  OnEveryInstructionSet([&] {
    const Fusion fusion = Fuse(depths, neighbours);
    const cv::Mat1f spread = cv::abs(Unpack(depths[0]) - flipped) * std::sqrt(0.75 * 0.25);
    const cv::Mat1f mean = 0.75 * Unpack(depths[0]) + 0.25 * flipped;
    EXPECT_LT(LargestDifference(fusion.spread, spread), 2e-3);
    EXPECT_LT(LargestDifference(fusion.log_depth, mean - 0.25 * spread.mul(spread)), 1e-3);
  });
}

TEST(Fuse, FillsWhatNoNeighbourMeasured) {
  cv::Mat1f street(240, 320, 20.0f);
  street.rowRange(0, 120) = 0;
  const cv::Mat1f fused =
      Fuse(std::vector{Coarse(street)}, std::vector<Neighbour>{{0, 0, 1}}).log_depth;
  EXPECT_LT(LargestDifference(fused, cv::Mat1f(fused.size(), std::log(20.0f))), 1e-3);
}

TEST(Fuse, AStreetAmongRoomsIsOutvoted) {
  const std::vector<CoarseDepth> depths = {Coarse(cv::Mat1f(1, 1, 2.0f)),
                                           Coarse(cv::Mat1f(1, 1, 30.0f))};
  const cv::Mat1f fused =
      Fuse(depths, std::vector<Neighbour>{{0, 0, 0.7f}, {2, 0, 0.3f}}).log_depth;
  EXPECT_NEAR(std::exp(fused(0, 0)), 2, 0.01);
}

}  // namespace
}  // namespace fathom
