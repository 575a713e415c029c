#include "engine/base/camera.h"

#include "engine/base/given_camera.h"
#include "engine/io/image/image.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

TEST(Camera, ComesFromTheFieldOfViewOrElseFromExif) {
  const std::string jpeg = Encoded(".jpg", cv::Mat3b::zeros(240, 360));
  EXPECT_FALSE(Must(DecodeImage(jpeg)).camera.known());
  const Image image = Must(DecodeImage(WithExif(jpeg, 6, 36)));
  EXPECT_EQ(image.camera.source, CameraSource::kExif);
  EXPECT_NEAR(image.camera.focal_pixels(), 360, 1e-3);  // The long side is the film's 36 mm.
  const Camera given = WithCamera(image, {90}).camera;
  EXPECT_EQ(given.source, CameraSource::kGiven);
  EXPECT_NEAR(given.focal_pixels(), 120, 1e-3);  // The angle spans the upright image.
}

TEST(Camera, ACropKeepsEveryRay) {
  const Camera whole = Camera::FromIntrinsics({640, 480}, {500, 520, 300, 250});
  cv::RNG random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const cv::Rect window(random(200), random(200), 1 + random(400), 1 + random(250));
    const Intrinsics cropped = whole.Cropped(window).intrinsics();
    EXPECT_NEAR(cropped.fx, 500, 1e-3);
    EXPECT_NEAR(cropped.fy, 520, 1e-3);
    EXPECT_NEAR(cropped.cx, 300 - window.x, 1e-3);
    EXPECT_NEAR(cropped.cy, 250 - window.y, 1e-3);
  }
}

// Returns a lens whose polynomial rises throughout the angles that the tests use.
Distortion RandomLens(LensModel model, bool rational, cv::RNG& random) {
  const auto within = [&](double bound) { return random.uniform(-bound, bound); };
  if (model == LensModel::kFisheye)
    return {model, {within(0.03), within(0.005), within(1e-3), within(1e-4)}};
  Distortion::Coefficients k = {within(0.25), within(0.03), within(3e-3), within(3e-3),
                                within(0.01)};
  for (int i = 5; rational && i < 8; ++i) k[i] = within(0.03);
  return {model, k};
}

TEST(Distortion, FollowsOpenCvsFormulas) {
  const double x = 0.5;
  const double y = -0.3;
  const double r2 = x * x + y * y;
  const double radial =
      (1 + r2 * (-0.2 + r2 * (0.05 + r2 * 0.01))) / (1 + r2 * (0.1 + r2 * (0.02 + r2 * 0.003)));
  const cv::Point2d rational(x * radial + 2 * 0.002 * x * y - 0.001 * (r2 + 2 * x * x),
                             y * radial + 0.002 * (r2 + 2 * y * y) - 2 * 0.001 * x * y);
  const Distortion lens(LensModel::kBrownConrady,
                        {-0.2, 0.05, 0.002, -0.001, 0.01, 0.1, 0.02, 0.003});
  EXPECT_LT(cv::norm(lens.Project({x, y, 1}) - rational), 1e-12);

  const double t = std::atan(std::sqrt(r2));
  const double seen = t + 0.1 * std::pow(t, 3) - 0.02 * std::pow(t, 5) + 0.003 * std::pow(t, 7) -
                      0.004 * std::pow(t, 9);
  const Distortion fisheye(LensModel::kFisheye, {0.1, -0.02, 0.003, -0.004});
  EXPECT_LT(cv::norm(fisheye.Project({x, y, 1}) - cv::Point2d(x, y) * seen / std::sqrt(r2)), 1e-12);
}

TEST(Distortion, EveryRayComesBackFromItsImagePoint) {
  cv::RNG random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const bool fisheye = trial % 3 == 0;
    const Distortion lens = RandomLens(fisheye ? LensModel::kFisheye : LensModel::kBrownConrady,
                                       trial % 3 == 1, random);
    // A fisheye may look behind itself.
    const double angle = random.uniform(0.0, fisheye ? 1.7 : 0.7);
    const double around = random.uniform(0.0, 2 * CV_PI);
    const cv::Point3d ray(std::sin(angle) * std::cos(around), std::sin(angle) * std::sin(around),
                          std::cos(angle));
    ASSERT_LT(cv::norm(lens.Unproject(lens.Project(ray)) - ray), 1e-6) << trial;
  }
}

TEST(Distortion, EveryPointHasARayEvenWhereThePolynomialTurnsBack) {
  const Distortion lens(LensModel::kBrownConrady, {-0.3});  // It never exceeds 0.703.
  double last_z = 1;
  for (int step = 1; step < 100; ++step) {
    const cv::Point2d point(0.008 * step, 0.006 * step);
    const cv::Point3d ray = lens.Unproject(point);
    EXPECT_LT(ray.z, last_z);
    EXPECT_LT(cv::norm(lens.Project(ray) - point), 1e-6);
    last_z = ray.z;
  }
}

TEST(GivenCamera, IsScaledToTheSameShapeAndRefusesAnother) {
  const GivenCamera given{.calibration = CameraCalibration{
                              {500, 520, 300, 250}, {640, 480}, {LensModel::kFisheye, {0.1}}}};
  Must(given.Check());
  Must(given.CheckFits({1280, 960}));
  const cv::Point3d ray = given.Or({{640, 480}}).Ray({10, 20});
  EXPECT_EQ(ray.z, 1);
  EXPECT_LT(cv::norm(given.Or({{1280, 960}}).Ray({20.5, 40.5}) - ray), 1e-6);
  EXPECT_THAT(given.CheckFits({480, 640}).ToString(), HasSubstr("rotated by 90"));
  EXPECT_THAT(given.CheckFits({640, 360}).ToString(), HasSubstr("different shapes"));
}

}  // namespace
}  // namespace fathom
