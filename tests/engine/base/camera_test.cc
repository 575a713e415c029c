#include "engine/base/camera.h"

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
  const Camera given = WithFov(image, 90).camera;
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

TEST(Camera, UndistortInvertsThePlumbBobModel) {
  const Camera camera{.distortion = {-0.2f, 0.05f, 0.002f, -0.001f, 0.01f}};
  const auto [k1, k2, p1, p2, k3] = camera.distortion;
  cv::RNG random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const double x = random.uniform(-0.6, 0.6);
    const double y = random.uniform(-0.45, 0.45);
    const double r2 = x * x + y * y;
    const double radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3));
    const cv::Point2d seen(x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                           y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y);
    EXPECT_LT(cv::norm(camera.Undistort(seen) - cv::Point2d(x, y)), 1e-4);
  }
}

}  // namespace
}  // namespace fathom
