// Estimates the camera's motion between a stored view and the query, from matched keypoints.
//
// The stored view has depth, so the motion is a rigid 3D transform. Unlike Herrera's homography, it
// models parallax and gives the change in depth as the camera rotates and translates.
#pragma once

#include <optional>
#include <span>

#include <Eigen/Core>
#include <opencv2/core.hpp>

#include "engine/stages/register/sift.h"

namespace fathom {

// The default focal length, in Keypoint units, gives a 63-degree horizontal view on a 4:3 image.
inline constexpr float kUsualFocalLength = 0.94f;

struct Motion {
  Eigen::Matrix3f rotation = Eigen::Matrix3f::Identity();
  Eigen::Vector3f translation_m = Eigen::Vector3f::Zero();
  float focal_length = kUsualFocalLength;  // The stored view's focal length.
  float zoom = 1;                          // The ratio of query to stored focal length.

  // Transforms a point of the stored view into the query camera's frame: x right, y down, z ahead.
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
  float depth_m;  // The keypoint's depth in the reference view.
  Keypoint query;
};

struct MotionFit {
  Motion motion;
  int inliers;
};

// Fits a motion by RANSAC, then by least squares on the inliers. Returns nullopt if there are too
// few inliers. The result is deterministic. `lenses` gives the expected focal length and zoom.
std::optional<MotionFit> FitMotion(std::span<const Correspondence> correspondences,
                                   const Motion& lenses = {});

}  // namespace fathom
