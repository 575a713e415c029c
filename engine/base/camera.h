#pragma once

#include <array>
#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

inline constexpr double kMinFovDegrees = 1;
inline constexpr double kMaxFovDegrees = 170;

// These convert between a pinhole camera's focal length and its angle along a side of `pixels`.
double FocalPixels(double pixels, double fov_degrees);
double FovDegrees(double pixels, double focal_pixels);

// Intrinsics are in pixels of the upright image, with the first pixel's centre at (0, 0).
struct Intrinsics {
  double fx, fy, cx, cy;
};

enum class CameraSource : uint8_t {
  kUnknown,
  kExif,
  kUntrustedExif,  // EXIF names a lens that may not fit the picture, so the camera has none.
  kGiven,          // The user or a data set gave the camera, which overrules EXIF.
};

// The camera behind an upright image. Lengths are in units of the square root of the image's area,
// so resizing the image or turning it on its side leaves them as they are.
struct Camera {
  cv::Size size;                // This is the image's full size, however few pixels were decoded.
  float focal_length = 0;       // This is the geometric mean of fx and fy, or 0 if it is unknown.
  float anisotropy = 1;         // This is the square root of fx / fy.
  cv::Point2f principal_point;  // It is measured from the image's centre.
  std::array<float, 5> distortion{};  // The order is OpenCV's: k1, k2, p1, p2 and k3.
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

  // Returns the camera of an image that is cut out of this camera's at `window`.
  Camera Cropped(cv::Rect window) const;

  // Takes a pixel as ((x - cx) / fx, (y - cy) / fy), and returns where its ray meets z = 1.
  cv::Point2d Undistort(cv::Point2d point) const;

  // Returns whether both images could be whole frames of one camera, perhaps turned on its side.
  bool HasShapeOf(const Camera& other) const;
};

}  // namespace fathom
