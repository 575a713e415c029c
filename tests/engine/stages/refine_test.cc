#include <map>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/simd/interpolate.h"
#include "engine/simd/resize.h"
#include "engine/stages/refine/segmentation.h"
#include "engine/stages/refine/superpixels.h"
#include "engine/stages/refine/weighted_median.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

cv::Mat3b Disc() {
  cv::Mat3b image(240, 320, cv::Vec3b(200, 180, 160));
  cv::circle(image, {150, 110}, 61, {30, 60, 120}, cv::FILLED);
  return image;
}

cv::Mat1b InsideDisc() {
  cv::Mat1b blue;
  cv::extractChannel(Disc(), blue, 0);
  return blue < 100;
}

TEST(Superpixels, AssignmentMatchesAPlainVersion) {
  const cv::Size size(48, 32);
  const cv::Size lattice = size / kSeedSpacing;
  PixelFeatures pixels;
  for (int f = 0; f < 5; ++f) pixels[f] = Noise(size, CV_32F, 11 * f);
  const std::vector<Centre> centres = Noise({lattice.area(), 1}, CV_32FC(5), 9);
  cv::Mat1i expected(size);
  expected.forEach([&](int& label, const int* at) {
    std::map<float, int> by_distance;
    for (int seed = 0; seed < lattice.area(); ++seed) {
      if (std::abs(seed / lattice.width - at[0] / kSeedSpacing) > 1) continue;
      if (std::abs(seed % lattice.width - at[1] / kSeedSpacing) > 1) continue;
      Centre pixel;
      for (int f = 0; f < 5; ++f) pixel[f] = pixels[f](at);
      by_distance[cv::norm(pixel - centres[seed])] = seed;
    }
    label = by_distance.begin()->second;
  });
  OnEveryInstructionSet(
      [&] { EXPECT_EQ(LargestDifference(AssignToCentres(pixels, centres), expected), 0); });
}

TEST(Segmentation, LevelsNestAndShrink) {
  const Segmentation segmentation = Segment(cv::imread(RoomPhoto(), cv::IMREAD_REDUCED_COLOR_2));
  for (int level = 1; level < segmentation.levels.size(); ++level) {
    std::map<int, int> parents;
    for (int i = 0; i < segmentation.levels[level].size(); ++i) {
      const int parent = segmentation.levels[level][i];
      ASSERT_EQ(parents.try_emplace(segmentation.levels[level - 1][i], parent).first->second,
                parent);
    }
    const double share = (std::ranges::max(segmentation.levels[level]) + 1.0) / parents.size();
    EXPECT_NEAR(share, 0.5, 0.2);
  }
}

TEST(Segmentation, SharpensABlurredStepAlongTheOutline) {
  cv::Mat1f truth(240, 320, 1.0f);
  truth.setTo(0.85f, InsideDisc());
  cv::Mat1f blurred;
  cv::GaussianBlur(truth, blurred, {}, 8);
  OnEveryInstructionSet([&] {
    EXPECT_LT(cv::norm(AverageBySegment(Segment(Disc()), blurred), truth),
              0.7 * cv::norm(blurred, truth));
  });
}

// As weighted_median.h defines it.
float PlainMedian(const cv::Mat1f& values, const cv::Mat3b& colours, cv::Point pixel,
                  const cv::Vec3f& colour) {
  std::multimap<float, double> weights;
  double total = 0;
  for (int i = 0; i < values.total(); ++i) {
    const cv::Point cell(i % values.cols, i / values.cols);
    const cv::Point away = cell - cv::Point(pixel.x / kMedianCell, pixel.y / kMedianCell);
    if (std::max(std::abs(away.x), std::abs(away.y)) > kMedianRadius) continue;
    const double distance =
        cv::norm(cv::Point2f(cell * kMedianCell - pixel) + cv::Point2f(3.5, 3.5)) / kMedianReach;
    const double contrast = cv::norm(cv::Vec3f(colours(cell)) - colour) / kMedianContrast;
    total +=
        weights.emplace(values(cell), std::pow(1 + distance * distance + contrast * contrast, -3))
            ->second;
  }
  double below = 0;
  double sum = 0;
  for (const auto& [value, weight] : weights) {
    const auto in_band = [&](double mass) {
      return std::clamp(mass / total - 0.5, -kMedianBand / 2.0, kMedianBand / 2.0);
    };
    sum += value * (in_band(below + weight) - in_band(below));
    below += weight;
  }
  return sum / kMedianBand;
}

TEST(WeightedMedian, MatchesAPlainVersion) {
  const cv::Mat1f values = Noise({7, 6}, CV_8U, 1, 0, 10);  // With ties.
  const cv::Mat3b guide = Noise(values.size() * kMedianCell, CV_8UC3, 2, 100, 160);
  const cv::Mat3b colours = ResizeImage(guide, values.size());
  cv::Mat1f expected(guide.size());
  expected.forEach([&](float& value, const int* at) {
    value = PlainMedian(values, colours, {at[1], at[0]}, guide(at));
  });
  OnEveryInstructionSet(
      [&] { EXPECT_LT(LargestDifference(WeightedMedian(values, guide), expected), 0.01); });
}

TEST(WeightedMedian, LeavesAGentleSlopeAsItIsUnderAnyPattern) {
  cv::Mat1f slope(30, 40);
  for (int x = 0; x < slope.cols; ++x) slope.col(x) = 0.004f * x;
  EXPECT_EQ(LargestDifference(WeightedMedian(slope, Disc()), ResizePlane(slope, {320, 240})), 0);
}

TEST(WeightedMedian, PutsBlockyDepthOnTheOutline) {
  cv::Mat1f truth(240, 320, 2.0f);
  truth.setTo(1, InsideDisc());
  cv::Mat1f blocks;
  cv::resize(truth, blocks, {40, 30}, 0, 0, cv::INTER_AREA);
  cv::Mat1f enlarged;
  cv::resize(blocks, enlarged, truth.size());
  EXPECT_LT(cv::norm(WeightedMedian(blocks, Disc()), truth), 0.2 * cv::norm(enlarged, truth));
}

TEST(Segmentation, LeavesASteepSlopeAlone) {
  cv::Mat1f road(240, 320);
  road.forEach([](float& value, const int* at) { value = 4 - 0.03f * at[0]; });
  const cv::Mat1f averaged = AverageBySegment(Segment(cv::Mat3b::zeros(240, 320)), road);
  EXPECT_LT(cv::norm(averaged, road, cv::NORM_L1) / road.total(), 0.03);
}

}  // namespace
}  // namespace fathom
