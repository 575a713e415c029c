#include "engine/io/formats/ply.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <absl/strings/str_format.h>

namespace fathom {
namespace {

// These thresholds are tangents of the angle between the surface normal and the viewing ray.
constexpr float kSteep = 3;
constexpr float kEdgeOn = 40;
constexpr float kReachRadians = 0.025f;  // This is wider than a blurred depth edge.

// Returns true for a flying pixel: one whose surface is edge-on, or steep with much flatter
// surfaces on both sides. A floor is steep too, but inverse depth is linear across a plane, so its
// neighbours are just as steep.
bool IsFlyingPixel(const float* inverse, int64_t step, int at, int count, float focal) {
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

std::string EncodePly(const cv::Mat1f& depth_m, const cv::Mat3b& image, Camera camera,
                      bool metric) {
  constexpr size_t kPointBytes = 15;
  const bool assumed = !camera.known();
  camera = camera.OrUsual();
  const auto [fx, fy, cx, cy] = camera.intrinsics();
  const cv::Mat1f inverse = 1 / depth_m;
  const bool distorted = !camera.distortion.none();
  cv::Mat1b kept(depth_m.size());
  for (int y = 0; y < kept.rows; ++y) {
    for (int x = 0; x < kept.cols; ++x) {
      kept(y, x) = !IsFlyingPixel(inverse[y], 1, x, kept.cols, fx) &&
                   !IsFlyingPixel(inverse[0] + x, kept.cols, y, kept.rows, fy) &&
                   (!distorted || camera.Direction(cv::Point2d(x, y)).z >= kMinRayCosine);
    }
  }
  const size_t points = cv::countNonZero(kept);
  std::string ply = absl::StrFormat(
      "ply\nformat binary_little_endian 1.0\n"
      "comment Fathom: %s, with x right, y down and z ahead\n"
      "comment fx %g fy %g cx %g cy %g%s\nelement vertex %d\n"
      "property float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
      metric ? "metres" : "relative scale in no known unit", fx, fy, cx, cy,
      assumed ? " (assumed, so x and y may be stretched)" : "", points);
  const cv::Mat3f cloud = camera.PointsAt(depth_m);
  ply.resize(ply.size() + points * kPointBytes);
  char* out = &ply[ply.size() - points * kPointBytes];
  for (int y = 0; y < kept.rows; ++y) {
    for (int x = 0; x < kept.cols; ++x) {
      if (!kept(y, x)) continue;
      const cv::Vec3f& point = cloud(y, x);
      std::memcpy(out, point.val, sizeof(point));
      out = std::reverse_copy(image(y, x).val, image(y, x).val + 3, out + sizeof(point));
    }
  }
  return ply;
}

}  // namespace fathom
