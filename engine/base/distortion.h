// A lens's distortion, in OpenCV's models, which ROS shares.
#pragma once

#include <array>
#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

// A ray at angle t from the optical axis, with r = tan(t), is seen at this distance from the axis:
//   kBrownConrady  r (1 + k1 r^2 + k2 r^4 + k3 r^6) / (1 + k4 r^2 + k5 r^4 + k6 r^6), and is then
//                  shifted by the tangential terms p1 and p2
//   kFisheye       t (1 + k1 t^2 + k2 t^4 + k3 t^6 + k4 t^8)
// ROS calls the first plumb_bob, or rational_polynomial with k4 to k6, and the second equidistant.
enum class LensModel : uint8_t { kBrownConrady, kFisheye };

// Converts between rays and normalized image points, ((x - cx) / fx, (y - cy) / fy). The default
// is a pinhole.
//
// A fitted polynomial often turns back before the image's corners, where the calibration had no
// data. From there on, the angle is taken to grow in proportion to the distance from the axis, so
// that every point has exactly one ray.
class Distortion {
 public:
  // The order is k1, k2, p1, p2, k3, k4, k5 and k6; for a fisheye it is k1 to k4.
  using Coefficients = std::array<double, 8>;

  Distortion() = default;
  Distortion(LensModel model, const Coefficients& coefficients);

  LensModel model() const { return model_; }
  const Coefficients& coefficients() const { return coefficients_; }
  bool none() const { return *this == Distortion(); }

  // Returns where the lens shows a ray. `direction` may have any length, and may point backwards.
  cv::Point2d Project(const cv::Point3d& direction) const;

  // Returns the unit direction that the lens shows at `point`.
  cv::Point3d Unproject(cv::Point2d point) const;

  bool operator==(const Distortion&) const = default;

 private:
  double Polynomial(double angle) const;
  double RadiusAt(double angle) const;
  double AngleAt(double radius) const;
  cv::Point2d Tangential(cv::Point2d outward, double angle) const;

  LensModel model_ = LensModel::kBrownConrady;
  Coefficients coefficients_{};
  double limit_angle_ = 0;  // The polynomial holds up to this angle, in radians.
  double limit_radius_ = 0;
};

}  // namespace fathom
