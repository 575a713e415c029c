#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

#include "engine/base/distortion.h"

namespace fathom {

inline constexpr double kMinFovDegrees = 1;
inline constexpr double kMaxFovDegrees = 170;
inline constexpr double kUsualFovDegrees = 63;  // This angle spans the longer side.
// Depth along the optical axis has no meaning at 90 degrees from it, so rays that are wider than
// 85 degrees are treated as if they had this cosine.
inline constexpr double kMinRayCosine = 0.087;

// Convert between a pinhole camera's focal length and its field of view along an image side that is
// `pixels` long.
double FocalPixels(double pixels, double fov_degrees);
double FovDegrees(double pixels, double focal_pixels);

// Intrinsics are in pixels of the upright image, with the first pixel's centre at (0, 0).
struct Intrinsics {
  double fx, fy, cx, cy;
};

enum class CameraSource : uint8_t {
  kUnknown,
  kExif,
  kUntrustedExif,  // The EXIF focal length may not match the image, so it is not used.
  kGiven,          // The user or a data set gave the camera, which overrules EXIF.
};

// Describes the camera of an upright image. Lengths are in units of the square root of the image's
// area, so they do not change when the image is resized or rotated by 90 degrees.
struct Camera {
  cv::Size size;           // The image's full size, even if it was decoded at a lower resolution.
  float focal_length = 0;  // The geometric mean of fx and fy, or 0 if unknown.
  float anisotropy = 1;    // The square root of fx / fy.
  cv::Point2f principal_point;       // The offset is measured from the image's centre.
  bool has_principal_point = false;  // If false, it was only assumed to be the centre.
  Distortion distortion;
  CameraSource source = CameraSource::kUnknown;

  static Camera FromFocalPixels(cv::Size size, double focal_pixels, CameraSource source);
  static Camera FromFov(cv::Size size, double horizontal_degrees);
  // A principal point of (0, 0) stands for the image's centre.
  static Camera FromIntrinsics(cv::Size size, const Intrinsics& intrinsics);

  bool known() const { return focal_length > 0; }
  float aspect() const { return static_cast<float>(size.width) / size.height; }
  double focal_pixels() const;
  double fov_degrees() const { return FovDegrees(size.width, focal_pixels()); }
  Intrinsics intrinsics() const;

  // Returns this camera if it is known(), and otherwise one with kUsualFovDegrees.
  Camera OrUsual() const;

  // Returns the camera of the image after a crop to `window`.
  Camera Cropped(cv::Rect window) const;

  // These return the true ray of a pixel of the image as it was given, whatever the lens model.
  // The first is a unit vector, and the second is where the ray meets the plane z = 1. The camera
  // must be known().
  cv::Point3d Direction(cv::Point2d pixel) const;
  cv::Point3d Ray(cv::Point2d pixel) const;

  // Returns each pixel's point in space. The map has the camera's size, which must be known().
  cv::Mat3f PointsAt(const cv::Mat1f& depth_m) const;

  // Returns whether the aspect ratios match, allowing for a 90-degree rotation, so that both images
  // could be uncropped frames of one camera.
  bool HasShapeOf(const Camera& other) const;

  bool operator==(const Camera&) const = default;
};

}  // namespace fathom
