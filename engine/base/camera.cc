#include "engine/base/camera.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fathom {
namespace {

double UnitOf(cv::Size2d size) { return std::sqrt(size.area()); }

cv::Point2d CentreOf(cv::Rect2d window) {
  return (window.tl() + window.br() - cv::Point2d(1, 1)) / 2;
}

}  // namespace

double FocalPixels(double pixels, double fov_degrees) {
  return pixels / 2 / std::tan(fov_degrees * std::numbers::pi / 360);
}

double FovDegrees(double pixels, double focal_pixels) {
  return std::atan(pixels / 2 / focal_pixels) * 360 / std::numbers::pi;
}

Camera Camera::FromFocalPixels(cv::Size size, double focal_pixels, CameraSource source) {
  return {.size = size,
          .focal_length = static_cast<float>(focal_pixels / UnitOf(size)),
          .source = source};
}

Camera Camera::FromFov(cv::Size size, double horizontal_degrees) {
  return FromFocalPixels(size, FocalPixels(size.width, horizontal_degrees), CameraSource::kGiven);
}

Camera Camera::FromIntrinsics(cv::Size size, const Intrinsics& intrinsics) {
  const auto [fx, fy, cx, cy] = intrinsics;
  Camera camera = FromFocalPixels(size, std::sqrt(fx * fy), CameraSource::kGiven);
  camera.anisotropy = std::sqrt(fx / fy);
  camera.has_principal_point = cx != 0 || cy != 0;
  if (camera.has_principal_point)
    camera.principal_point = (cv::Point2d(cx, cy) - CentreOf(cv::Rect({}, size))) / UnitOf(size);
  return camera;
}

double Camera::focal_pixels() const { return focal_length * UnitOf(size); }

Intrinsics Camera::intrinsics() const {
  const cv::Point2d axis =
      CentreOf(cv::Rect({}, size)) + cv::Point2d(principal_point) * UnitOf(size);
  return {focal_pixels() * anisotropy, focal_pixels() / anisotropy, axis.x, axis.y};
}

Camera Camera::OrUsual() const {
  if (known()) return *this;
  const double focal = FocalPixels(std::max(size.width, size.height), kUsualFovDegrees);
  return FromFocalPixels(size, focal, source);
}

Camera Camera::Cropped(cv::Rect window) const {
  const Intrinsics whole = intrinsics();
  const double unit = UnitOf(window.size());
  Camera cropped = *this;
  cropped.size = window.size();
  cropped.focal_length = focal_pixels() / unit;
  cropped.principal_point = (cv::Point2d(whole.cx, whole.cy) - CentreOf(window)) / unit;
  return cropped;
}

cv::Point3d Camera::Direction(cv::Point2d pixel) const {
  const auto [fx, fy, cx, cy] = intrinsics();
  return distortion.Unproject({(pixel.x - cx) / fx, (pixel.y - cy) / fy});
}

cv::Point3d Camera::Ray(cv::Point2d pixel) const {
  const cv::Point3d direction = Direction(pixel);
  const double z = std::max(direction.z, kMinRayCosine);
  return {direction.x / z, direction.y / z, 1};
}

cv::Mat3f Camera::PointsAt(const cv::Mat1f& depth_m) const {
  const auto [fx, fy, cx, cy] = intrinsics();
  const bool pinhole = distortion.none();
  cv::Mat3f points(depth_m.size());
  for (int y = 0; y < points.rows; ++y) {
    for (int x = 0; x < points.cols; ++x) {
      const cv::Point3d ray =
          pinhole ? cv::Point3d((x - cx) / fx, (y - cy) / fy, 1) : Ray(cv::Point2d(x, y));
      points(y, x) = cv::Vec3f(ray.x, ray.y, 1) * depth_m(y, x);
    }
  }
  return points;
}

bool Camera::HasShapeOf(const Camera& other) const {
  constexpr float kTolerance = 0.03f;
  const auto elongation = [](const Camera& camera) {
    return std::max(camera.aspect(), 1 / camera.aspect());
  };
  return std::abs(elongation(*this) / elongation(other) - 1) <= kTolerance;
}

}  // namespace fathom
