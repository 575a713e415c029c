#include "engine/dataset/simulate.h"

#include "tests/support/support.h"

namespace fathom {
namespace {

// The truth is a wall at 2 m, at half the image's resolution. Its top ten rows are not measured.
Simulated Of(std::string_view kind, double outlier_share = 0, uint64_t seed = 1) {
  cv::Mat1f truth_m(120, 160, 2.0f);
  truth_m.rowRange(0, 10) = 0;
  const Camera camera = Camera::FromFov({320, 240}, 90);
  Simulated simulated =
      Must(Simulate(Must(ParseSensor(kind)), outlier_share, truth_m, camera, seed));
  Must(simulated.measurements.Check());
  Must(simulated.measurements.CheckFits(camera.size));
  return simulated;
}

TEST(Simulate, PointsAreMeasuredPixelsAndFollowTheSeed) {
  const std::vector<MeasuredPoint> points = Of("points:1000", 0.1).measurements.points;
  ASSERT_EQ(points.size(), 1000);
  EXPECT_NEAR(std::ranges::count(points, 2, &MeasuredPoint::depth_m), 900, 40);
  for (const MeasuredPoint& point : points) EXPECT_GT(point.at.y, 20);
  EXPECT_EQ(Of("points:1").measurements.points[0].at, points[0].at);
  EXPECT_NE(Of("points:1", 0, 2).measurements.points[0].at, points[0].at);
  EXPECT_EQ(Of("points:99999").measurements.points.size(), 110 * 160);
  EXPECT_EQ(Of("row").measurements.points.at(159).at, cv::Point2f(318.5, 120.5));
}

TEST(Simulate, OnlyTheHolesAreScored) {
  const auto [measurements, scored_m] = Of("holes:0.4");
  EXPECT_NEAR(cv::countNonZero(scored_m), 0.4 * 110 * 160, 5);
  EXPECT_EQ(cv::countNonZero(scored_m) + cv::countNonZero(measurements.depth_m), 110 * 160);
}

TEST(Simulate, ACoarseMapAveragesNoHoles) {
  const cv::Mat1f coarse_m = Of("lowres:20x15").measurements.depth_m;
  EXPECT_EQ(cv::countNonZero(coarse_m.row(0)), 0);
  EXPECT_LT(LargestDifference(coarse_m.rowRange(1, 15), cv::Mat1f(14, 20, 2.0f)), 1e-5);
}

TEST(Simulate, ALengthIsTrue) {
  const KnownLength length = Of("length").measurements.lengths.at(0);
  EXPECT_NEAR(length.length_m, cv::norm(length.to - length.from) * 2 / 160, 1e-4);
}

TEST(Simulate, RefusesAnUnknownKind) {
  for (const char* kind : {"", "points", "points:0", "holes:40", "holes:nan", "lowres:8", "row:1"})
    EXPECT_FALSE(ParseSensor(kind).ok()) << kind;
}

}  // namespace
}  // namespace fathom
