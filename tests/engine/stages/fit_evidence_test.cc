// Rendered rooms have exact depth, which a smooth warp turns into an estimate with known errors.
#include "engine/stages/align/fit_evidence.h"

#include <opencv2/imgproc.hpp>

#include "engine/rooms/render.h"
#include "engine/simd/correlation.h"
#include "engine/simd/interpolate.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

class Measured : public testing::Test {
 protected:
  Measured() { Look(1); }

  void Look(int seed) {
    const Room room = MakeRoom(seed);
    viewpoint = MakeViewpoint(room, seed);
    viewpoint.size = {320, 240};
    const auto rendered = Render(room, viewpoint);
    truth_m = rendered.depth_m;
    cv::log(truth_m, truth);
    const cv::Mat1f warp = ResizePlane(Noise({4, 3}, CV_32F, seed, -0.15, 0.15), truth.size());
    estimate = {.log_depth = truth + warp + 0.3f,
                .uncertainty = cv::Mat1f(60, 80, 0.3f),
                .image = rendered.image,
                .camera = Camera::FromFov(truth.size(), viewpoint.fov_degrees),
                .metric = false,
                .familiar = true,
                .detailed = true};
  }

  Measurements Points(int count) const {
    Measurements measurements;
    cv::RNG random(count);
    for (int i = 0; i < count; ++i) {
      const cv::Point at(random(truth.cols), random(truth.rows));
      measurements.points.push_back({at, truth_m(at)});
    }
    return measurements;
  }

  double Error(const EvidenceFit& fit) const {
    return cv::mean(cv::abs(ResizePlane(fit.log_depth, truth.size()) - truth))[0];
  }

  Viewpoint viewpoint;
  cv::Mat1f truth_m;
  cv::Mat1f truth;
  Unaligned estimate{};
};

TEST_F(Measured, MorePointsGiveLessErrorAndTheIntervalIsNarrowestAtThem) {
  double before = 0.3;
  for (const int count : {1, 20, 100, 500, 20'000}) {
    SCOPED_TRACE(count);
    const Measurements measurements = Points(count);
    const EvidenceFit fit = FitEvidence(estimate, measurements);
    EXPECT_EQ(fit.outcome, EvidenceOutcome::kDepth);
    EXPECT_EQ(fit.report.depths_used, count);
    EXPECT_LT(Error(fit), before);
    before = Error(fit);
    const cv::Mat1f uncertainty = ResizePlane(fit.uncertainty, truth.size());
    EXPECT_GT(cv::mean(cv::abs(fit.log_depth - truth) <= uncertainty)[0] / 255, 0.85);
    if (count > 1) continue;
    EXPECT_LT(uncertainty(cv::Point(measurements.points[0].at)), 0.3 * cv::mean(uncertainty)[0]);
  }
  EXPECT_LT(before, 0.002);
}

TEST_F(Measured, GrossOutliersAreCountedAndHardlyMoveTheResult) {
  for (const int count : {50, 500, 5000}) {
    Measurements measurements = Points(count);
    const double clean = Error(FitEvidence(estimate, measurements));
    for (int i = 0; i < count; i += 10) measurements.points[i].depth_m *= i % 20 == 0 ? 2 : 0.4f;
    const EvidenceFit fit = FitEvidence(estimate, measurements);
    EXPECT_NEAR(fit.report.depths_dropped, count / 10.0, count / 100.0);
    EXPECT_LT(Error(fit), 1.3 * clean + 0.004) << count;
  }
}

TEST_F(Measured, AMapComesBackWholeWithItsGoodPixelsAsTheyWere) {
  Measurements measurements{truth_m.clone()};
  const cv::Rect hole(100, 60, 90, 120);
  const cv::Rect pole(20, 0, 2, 240);  // The estimate has missed this.
  measurements.depth_m(hole) = 0.0f;
  measurements.depth_m(pole) = 0.5f;
  measurements.depth_m(cv::Rect(249, 29, 2, 2)) *= 3;
  const EvidenceFit fit = FitEvidence(estimate, measurements);
  EXPECT_EQ(fit.report.depths_dropped, 4);
  const cv::Mat1f errors = cv::abs(fit.log_depth - truth);
  EXPECT_LT(cv::mean(errors(hole))[0], 0.03);
  EXPECT_LT(errors(30, 250), 0.02);
  EXPECT_LT(cv::norm(errors.rowRange(31, 240).colRange(190, 320), cv::NORM_INF), 1e-5);
  EXPECT_NEAR(fit.log_depth(100, 20), std::log(0.5), 1e-5);
}

TEST_F(Measured, AMapOfAnyResolutionOrAnImageOfAnyShapeGivesFiniteDepth) {
  for (const cv::Size size : {cv::Size(1, 1), {8, 6}, {160, 120}, {960, 720}}) {
    Measurements measurements;
    cv::resize(truth_m, measurements.depth_m, size, 0, 0, cv::INTER_NEAREST_EXACT);
    EXPECT_LT(Error(FitEvidence(estimate, measurements)), size.width == 1 ? 0.2 : 0.03) << size;
  }
  for (const cv::Size size : {cv::Size(1, 1), {9000, 2}, {3, 700}}) {
    estimate.camera = Camera::FromFov(size, 60);
    const EvidenceFit fit = FitEvidence(estimate, {cv::Mat1f(size, 3.0f), {{{0, 0}, 3}}, {}, 1.5f});
    EXPECT_TRUE(cv::checkRange(fit.log_depth) && cv::checkRange(fit.uncertainty)) << size;
  }
}

TEST_F(Measured, AWrongUnitOrAnotherPictureIsNotBelieved) {
  for (const float factor : {0.001f, 0.1f, 5.0f, 1000.0f}) {
    const EvidenceFit fit = FitEvidence(estimate, {cv::Mat1f(truth_m * factor)});
    EXPECT_EQ(fit.outcome, EvidenceOutcome::kDisagrees) << factor;
    EXPECT_EQ(fit.report.depths_dropped, truth_m.total());
    EXPECT_TRUE(fit.log_depth.empty());
  }
  int refused = 0;
  for (int seed = 2; seed < 10; ++seed) {
    const cv::Mat1f other = truth_m;
    Look(seed);
    EXPECT_EQ(FitEvidence(estimate, {truth_m}).outcome, EvidenceOutcome::kDepth);
    refused += FitEvidence(estimate, {other}).outcome == EvidenceOutcome::kDisagrees;
  }
  EXPECT_GE(refused, 3);  // Rendered rooms are boxes, so many of them are much alike.
  const cv::Mat1f hills = ResizePlane(Noise({12, 9}, CV_32F, 1, 2, 5), truth.size());
  EXPECT_EQ(FitEvidence(estimate, {hills}).outcome, EvidenceOutcome::kDisagrees);
}

TEST_F(Measured, ALengthGivesTheScaleOnlyThroughAKnownLens) {
  estimate.log_depth = truth - 3;
  estimate.familiar = false;
  estimate.uncertainty = 1.5f;
  const cv::Point from(140, 120);
  const cv::Point to(180, 120);
  const float length_m =
      cv::norm(estimate.camera.Ray(from) * truth_m(from) - estimate.camera.Ray(to) * truth_m(to));
  const Measurements measurements{.lengths = {{from, to, length_m}}};
  const EvidenceFit fit = FitEvidence(estimate, measurements);
  EXPECT_EQ(fit.outcome, EvidenceOutcome::kLength);
  EXPECT_NEAR(fit.log_depth(from), truth(from), 0.05);
  EXPECT_LT(Error(fit), 0.05);
  const EvidenceFit with_point =
      FitEvidence(estimate, {.points = Points(1).points, .lengths = {{from, to, 5 * length_m}}});
  EXPECT_EQ(with_point.report.depths_used, 1);
  EXPECT_EQ(with_point.report.lengths_dropped, 1);
  estimate.camera = {truth.size()};
  EXPECT_EQ(FitEvidence(estimate, measurements).outcome, EvidenceOutcome::kLensUnknown);
}

TEST_F(Measured, TheCamerasHeightScalesTheFloorAndNotATableOrAWall) {
  // The camera is 1.4 m up and looks down, at a floor with a wall 6 m away and a table.
  const double pitch = 0.3;
  for (int y = 0; y < truth.rows; ++y) {
    const double v = estimate.camera.Ray({0.0, 1.0 * y}).y;
    const double down = v * std::cos(pitch) + std::sin(pitch);
    const double wall = 6 / (std::cos(pitch) - v * std::sin(pitch));
    truth.row(y) = std::log(down > 0 ? std::min(1.4 / down, wall) : wall);
    if (y > 130) truth.row(y).colRange(0, 200) = std::log(0.65 / down);
  }
  estimate.log_depth = truth - 0.4f;
  const EvidenceFit fit = FitEvidence(estimate, {.camera_height_m = 1.4f});
  EXPECT_EQ(fit.outcome, EvidenceOutcome::kGround);
  EXPECT_TRUE(fit.report.ground_used);
  EXPECT_NEAR(fit.log_depth(200, 280), truth(200, 280), 0.03);
  EXPECT_LT(Error(fit), 0.12);

  estimate.log_depth = truth - 1;  // At this distance, the plane is more likely a table.
  EXPECT_EQ(FitEvidence(estimate, {.camera_height_m = 1.4f}).outcome, EvidenceOutcome::kNoGround);
  estimate.log_depth = 1.0f;
  EXPECT_EQ(FitEvidence(estimate, {.camera_height_m = 1.4f}).outcome, EvidenceOutcome::kNoGround);
}

TEST(Simd, CorrelationsFallExponentiallyWithDistance) {
  OnEveryInstructionSet([] {
    for (const int count : {1, 16, 37}) {
      const Matrix sites = Matrix::Random(kCorrelationAxes + 2, 5);
      const Matrix targets = Matrix::Random(kCorrelationAxes, count);
      const Matrix expected = Matrix::NullaryExpr(5, count, [&](int site, int target) {
        return std::exp(-(sites.col(site).head(kCorrelationAxes) - targets.col(target)).norm());
      });
      EXPECT_TRUE(ExponentialCorrelation(sites, targets).isApprox(expected, 1e-5f));
    }
  });
}

}  // namespace
}  // namespace fathom
