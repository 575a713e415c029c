#include <cmath>

#include <Eigen/Geometry>
#include <opencv2/imgproc.hpp>

#include "engine/rooms/render.h"
#include "engine/stages/register/extrema.h"
#include "engine/stages/register/registration.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

struct Shot {
  View view;
  cv::Mat1f log_depth;
};

Shot Shoot(const Room& room, const Viewpoint& viewpoint) {
  const Rendering rendering = Render(room, viewpoint);
  const Frame frame = MakeFrame({rendering.image, {viewpoint.size}});
  return {MakeView(frame), ResampleMeasured(rendering.depth_m, kViewGrid.size())};
}

std::vector<RegisteredView> RegisterTo(const Shot& query, const Shot& reference) {
  return Register(query.view, {{Store(reference.view, reference.log_depth)}}, std::vector{0});
}

// The share of the query that is registered to within 2%.
double AccurateShare(const Shot& query, const Shot& reference) {
  const std::vector<RegisteredView> views = RegisterTo(query, reference);
  if (views.empty()) return 0;
  return cv::mean(cv::abs(views[0].warp.log_depth - query.log_depth) < 0.02)[0] / 255;
}

TEST(Sift, ExtremaMatchAPlainVersion) {
  const std::array<cv::Mat1f, 3> planes = {Noise({53, 40}, CV_32F, 1, -1, 1),
                                           Noise({53, 40}, CV_32F, 22, -1, 1),
                                           Noise({53, 40}, CV_32F, 333, -1, 1)};
  std::vector<cv::Point> expected;
  for (int y = kExtremumMargin; y < 40 - kExtremumMargin; ++y) {
    for (int x = kExtremumMargin; x < 53 - kExtremumMargin; ++x) {
      int lower = 0;
      for (int i = 0; i < 27; ++i)
        lower += planes[i / 9](y + i / 3 % 3 - 1, x + i % 3 - 1) < planes[1](y, x);
      if (lower % 26 == 0 && std::abs(planes[1](y, x)) > 0.9f) expected.emplace_back(x, y);
    }
  }
  ASSERT_GT(expected.size(), 20);
  OnEveryInstructionSet(
      [&] { EXPECT_EQ(FindExtrema(planes[0], planes[1], planes[2], 0.9f), expected); });
}

TEST(Sift, MatchesSurviveTurningZoomingAndDimming) {
  cv::Mat1b grey;
  cv::resize(Noise({40, 30}, CV_8U, 4), grey, {320, 240}, 0, 0, cv::INTER_CUBIC);
  const cv::Matx23f warp = cv::getRotationMatrix2D({159.5, 119.5}, 35, 1.3);
  cv::Mat1b changed;
  cv::warpAffine(grey * 0.6, changed, warp, grey.size());
  OnEveryInstructionSet([&] {
    const Features before = FindSiftFeatures(grey, 300);
    const Features after = FindSiftFeatures(changed, 300);
    const std::vector<Match> matches = MatchFeatures(after, before);
    const int right = std::ranges::count_if(matches, [&](const Match& match) {
      const Keypoint& from = before.keypoints[match.reference];
      const Keypoint& to = after.keypoints[match.query];
      return cv::norm(warp * cv::Vec3f(from.x, from.y, 0) - cv::Vec2f(to.x, to.y)) < 1 / 277.0;
    });
    EXPECT_GT(right, 60);
    EXPECT_GT(right, 0.75 * matches.size());
  });
}

TEST(Sift, FlatAndTinyImagesHaveNoKeypoints) {
  EXPECT_THAT(FindSiftFeatures(cv::Mat1b(240, 320, 90), 100).keypoints, IsEmpty());
  EXPECT_THAT(FindSiftFeatures(Noise({4000, 19}, CV_8U, 1), 100).keypoints, IsEmpty());
}

TEST(Motion, IsRecoveredAmongAsManyOutliers) {
  cv::RNG random(5);
  const auto within = [&](float limit) { return random.uniform(-limit, limit); };
  for (int trial = 0; trial < 20; ++trial) {
    Motion truth;
    const float roll = within(3);
    truth.rotation = Eigen::AngleAxisf(roll, Eigen::Vector3f::UnitZ()) *
                     Eigen::AngleAxisf(within(0.3f), Eigen::Vector3f::UnitY());
    truth.translation_m = {within(0.4f), within(0.1f), within(0.4f)};
    std::vector<Correspondence> correspondences;
    for (int i = 0; i < 80; ++i) {
      const Keypoint from{within(0.5f), within(0.4f), 0};
      const float depth_m = 3.5f + within(1.5f);
      const Eigen::Vector2f to = truth.Project(truth.Move(from.x, from.y, depth_m));
      const Keypoint right{to.x() + within(0.002f), to.y() + within(0.002f),
                           static_cast<float>(roll / CV_2PI)};
      correspondences.push_back(
          {from, depth_m, i % 2 ? right : Keypoint{within(0.5f), within(0.4f), within(0.5f)}});
    }
    const MotionFit fit = FitMotion(correspondences).value_or(MotionFit{});
    EXPECT_NEAR(fit.inliers, 40, 1);
    EXPECT_LT((fit.motion.translation_m - truth.translation_m).norm(), 0.04);
    EXPECT_LT((fit.motion.rotation - truth.rotation).norm(), 0.03);
  }
}

TEST(Register, TransfersDepthAcrossHalfAMetreAndOtherLighting) {
  for (int seed = 0; seed < 4; ++seed) {
    Room room = MakeRoom(seed);
    Viewpoint viewpoint = MakeViewpoint(room, seed);
    const Shot reference = Shoot(room, viewpoint);
    Revisit(room, viewpoint, seed);
    const Shot query = Shoot(room, viewpoint);
    OnEveryInstructionSet([&] { EXPECT_GT(AccurateShare(query, reference), 0.55) << seed; });
  }
}

TEST(Register, FollowsACameraTurnedToPortrait) {
  const Room room = MakeRoom(1);
  Viewpoint viewpoint = MakeViewpoint(room, 1);
  const Shot reference = Shoot(room, viewpoint);
  viewpoint.size = {480, 640};
  viewpoint.fov_degrees = 49.4f;
  EXPECT_GT(AccurateShare(Shoot(room, viewpoint), reference), 0.7);
}

TEST(Register, RefusesOtherRooms) {
  const Shot reference = Shoot(MakeRoom(0), MakeViewpoint(MakeRoom(0), 0));
  for (int seed = 1; seed < 8; ++seed) {
    EXPECT_THAT(RegisterTo(Shoot(MakeRoom(seed), MakeViewpoint(MakeRoom(seed), 0)), reference),
                IsEmpty());
  }
}

TEST(Register, RefusesAMotionThatOnlyTheKeypointsSupport) {
  const Shot reference = Shoot(MakeRoom(0), MakeViewpoint(MakeRoom(0), 0));
  Shot impostor = Shoot(MakeRoom(1), MakeViewpoint(MakeRoom(1), 0));
  impostor.view.features = reference.view.features;
  EXPECT_EQ(RegisterTo(reference, reference).size(), 1);
  EXPECT_THAT(RegisterTo(impostor, reference), IsEmpty());
}

TEST(Register, FusionFillsWhatIsLeftAndNeighboursFillSmallHoles) {
  RegisteredView view{.warp = {.log_depth = cv::Mat1f(kViewGrid.size(), 1)},
                      .agreement = {1, 0.9f, cv::Mat1f(kViewGrid.size(), 1)}};
  view.agreement.local.colRange(40, 160) = 0;
  view.agreement.local(60, 10) = 0;
  const Prior prior = Combine(std::vector{view}, cv::Mat1f(kCoarseGrid.size(), 2));
  EXPECT_NEAR(prior.log_depth(30, 10), 1, 1e-3);
  EXPECT_NEAR(prior.log_depth(60, 10), 1, 0.01);
  EXPECT_NEAR(prior.log_depth(60, 150), 2, 0.01);
  EXPECT_NEAR(prior.trust(30, 10), 1, 1e-3);
  EXPECT_EQ(prior.trust(60, 150), 0);
}

}  // namespace
}  // namespace fathom
