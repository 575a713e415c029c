#include "engine/formats/ply.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <absl/strings/str_format.h>

#include "engine/decode/lens.h"

namespace fathom {
namespace {

// Slopes are tangents of the angle between a surface's normal and the line of sight.
constexpr float kSteep = 3;
constexpr float kEdgeOn = 40;
constexpr float kReachRadians = 0.025f;  // Wider than the blur of an outline.

// A floor is steep too, but on a plane inverse depth changes at one rate, so it stays as steep
// further on. A pixel flies if the surfaces on both its sides are much flatter than it.
bool Flies(const float* inverse, int64_t step, int at, int count, float focal) {
  const auto rise = [&](int from) {
    if (from < 0 || from + 1 >= count) return 0.0f;
    return inverse[(from + 1) * step] - inverse[from * step];
  };
  const float here = std::abs(rise(at - 1)) > std::abs(rise(at)) ? rise(at - 1) : rise(at);
  const float slope = std::abs(here) * focal / inverse[at * step];
  if (slope < kSteep) return false;
  const int reach = std::max(cvRound(kReachRadians * focal), 2);
  return slope > kEdgeOn || std::max(rise(at - reach) / here, rise(at + reach) / here) < 0.5f;
}

}  // namespace

Intrinsics IntrinsicsOf(const Image& image, std::optional<double> fov_degrees) {
  const cv::Size2d size = image.size;
  double focal = LensOf(image, fov_degrees).focal_length * std::sqrt(size.area());
  if (focal == 0) focal = FocalPixels(std::max(size.width, size.height), kDefaultFovDegrees);
  return {focal, focal, (size.width - 1) / 2, (size.height - 1) / 2};
}

std::string EncodePly(const cv::Mat1f& depth_m, const cv::Mat3b& image, const Intrinsics& camera,
                      PlyClaims claims) {
  constexpr size_t kPointBytes = 15;
  const cv::Mat1f inverse = 1 / depth_m;
  cv::Mat1b kept(depth_m.size());
  for (int y = 0; y < kept.rows; ++y) {
    for (int x = 0; x < kept.cols; ++x) {
      kept(y, x) = !Flies(inverse[y], 1, x, kept.cols, camera.fx) &&
                   !Flies(inverse[0] + x, kept.cols, y, kept.rows, camera.fy);
    }
  }
  const size_t points = cv::countNonZero(kept);
  std::string ply = absl::StrFormat(
      "ply\nformat binary_little_endian 1.0\n"
      "comment Fathom: %s, with x right, y down and z ahead\n"
      "comment fx %g fy %g cx %g cy %g%s\nelement vertex %d\n"
      "property float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
      claims.metric ? "metres" : "relative scale in no known unit", camera.fx, camera.fy, camera.cx,
      camera.cy, claims.known_lens ? "" : " (assumed, so x and y may be stretched)", points);
  ply.resize(ply.size() + points * kPointBytes);
  char* out = &ply[ply.size() - points * kPointBytes];
  for (int y = 0; y < kept.rows; ++y) {
    for (int x = 0; x < kept.cols; ++x) {
      if (!kept(y, x)) continue;
      const cv::Vec3f point =
          cv::Vec3f((x - camera.cx) / camera.fx, (y - camera.cy) / camera.fy, 1) * depth_m(y, x);
      std::memcpy(out, point.val, sizeof(point));
      out = std::reverse_copy(image(y, x).val, image(y, x).val + 3, out + sizeof(point));
    }
  }
  return ply;
}

}  // namespace fathom
