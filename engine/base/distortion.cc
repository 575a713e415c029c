#include "engine/base/distortion.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fathom {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
constexpr int kMaxIterations = 40;
constexpr double kTolerance = 1e-9;

cv::Point2d Outward(cv::Point2d point) {
  const double length = cv::norm(point);
  return length > 0 ? point / length : point;
}

}  // namespace

Distortion::Distortion(LensModel model, const Coefficients& coefficients)
    : model_(model), coefficients_(coefficients) {
  if (none()) return;
  constexpr double kStep = kDegree / 4;
  // The radius of a real lens grows by more than this for each radian.
  constexpr double kMinSlope = 0.2;
  const double widest = (model == LensModel::kFisheye ? 135 : 85) * kDegree;
  limit_angle_ = limit_radius_ = kTolerance;
  while (limit_angle_ < widest) {
    const double radius = Polynomial(limit_angle_ + kStep);
    if (!std::isfinite(radius) || radius < limit_radius_ + kMinSlope * kStep) break;
    limit_angle_ += kStep;
    limit_radius_ = radius;
  }
}

double Distortion::Polynomial(double angle) const {
  if (model_ == LensModel::kFisheye) {
    const Coefficients& k = coefficients_;
    const double t2 = angle * angle;
    return angle * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))));
  }
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = coefficients_;
  const double r = std::tan(angle);
  const double r2 = r * r;
  return r * (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
}

double Distortion::RadiusAt(double angle) const {
  return angle < limit_angle_ ? Polynomial(angle) : limit_radius_ * angle / limit_angle_;
}

// The polynomial has no closed-form inverse. This is the secant method, which bisects whenever a
// step would leave the bracket around the root.
double Distortion::AngleAt(double radius) const {
  if (radius >= limit_radius_)
    return std::min(limit_angle_ * radius / limit_radius_, std::numbers::pi);
  double low = 0;
  double high = limit_angle_;
  double last_angle = 0;
  double last_error = -radius;
  double angle = std::min(std::atan(radius), high);
  for (int i = 0; i < kMaxIterations; ++i) {
    const double error = Polynomial(angle) - radius;
    if (std::abs(error) < kTolerance) break;
    (error < 0 ? low : high) = angle;
    const double next = angle - error * (angle - last_angle) / (error - last_error);
    last_angle = angle;
    last_error = error;
    angle = next > low && next < high ? next : (low + high) / 2;
  }
  return angle;
}

cv::Point2d Distortion::Tangential(cv::Point2d outward, double angle) const {
  const double p1 = coefficients_[2];
  const double p2 = coefficients_[3];
  if (model_ == LensModel::kFisheye || (p1 == 0 && p2 == 0)) return {};
  const auto [x, y] = outward * std::tan(std::min(angle, limit_angle_));
  return {2 * p1 * x * y + p2 * (3 * x * x + y * y), 2 * p2 * x * y + p1 * (x * x + 3 * y * y)};
}

cv::Point2d Distortion::Project(const cv::Point3d& direction) const {
  const cv::Point2d across(direction.x, direction.y);
  if (none()) return across / direction.z;
  const double angle = std::atan2(cv::norm(across), direction.z);
  const cv::Point2d outward = Outward(across);
  return outward * RadiusAt(angle) + Tangential(outward, angle);
}

// The tangential shift is small, so fixed-point iteration removes it in a few steps.
cv::Point3d Distortion::Unproject(cv::Point2d point) const {
  if (none()) return cv::Point3d(point.x, point.y, 1) / std::sqrt(1 + point.dot(point));
  cv::Point2d shift;
  cv::Point2d outward;
  double angle = 0;
  for (int i = 0; i < kMaxIterations; ++i) {
    outward = Outward(point - shift);
    angle = AngleAt(cv::norm(point - shift));
    const cv::Point2d next = Tangential(outward, angle);
    if (cv::norm(next - shift) < 100 * kTolerance) break;
    shift = next;
  }
  return {outward.x * std::sin(angle), outward.y * std::sin(angle), std::cos(angle)};
}

}  // namespace fathom
