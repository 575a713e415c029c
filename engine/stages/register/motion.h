// The camera's motion between a stored view and the query, from matched keypoints.
//
// The stored view has depth, so the motion is a rigid one in space. Unlike Herrera's homography it
// models parallax, and tells how depth itself changes as the camera turns and moves.
#pragma once

#include <optional>
#include <span>

#include <Eigen/Core>
#include <opencv2/core.hpp>

#include "engine/stages/register/sift.h"

namespace fathom {

// In the units of Keypoint: 63 degrees across a 4:3 image.
inline constexpr float kUsualFocalLength = 0.94f;

struct Motion {
  Eigen::Matrix3f rotation = Eigen::Matrix3f::Identity();
  Eigen::Vector3f translation_m = Eigen::Vector3f::Zero();
  float focal_length = kUsualFocalLength;  // The stored view's.
  float zoom = 1;                          // The query's focal length over the stored view's.

  // A point of the stored view, in the query camera's frame: x right, y down, z ahead.
  Eigen::Vector3f Move(float x, float y, float depth_m) const {
    return rotation * Eigen::Vector3f(x / focal_length, y / focal_length, 1) * depth_m +
           translation_m;
  }

  Eigen::Vector2f Project(const Eigen::Vector3f& point) const {
    return point.head<2>() * (focal_length * zoom / point.z());
  }
};

struct Correspondence {
  Keypoint reference;
  float depth_m;  // In the reference.
  Keypoint query;
};

struct MotionFit {
  Motion motion;
  int inliers;
};

// RANSAC, then least squares on the inliers. Empty if too few agree. The same input always gives
// the same result. `lenses` has the focal length and zoom to expect.
std::optional<MotionFit> FitMotion(std::span<const Correspondence> correspondences,
                                   const Motion& lenses = {});

}  // namespace fathom
