#include "engine/stages/rectify/lens_maps.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <numbers>

#include "engine/base/grids.h"

namespace fathom {
namespace {

constexpr Grid kLattice{65, 49};
constexpr size_t kCachedCameras = 32;

// Rays are drawn as a pinhole draws them up to this angle from the axis. Beyond it the distance
// from the axis grows at a constant rate, so that a fisheye's corners fit in the view.
const double kKneeAngle = 50 * std::numbers::pi / 180;
const double kKneeRadius = std::tan(kKneeAngle);
const double kKneeSlope = 1 + kKneeRadius * kKneeRadius;

// Returns where the view shows a unit direction, in focal lengths from the axis.
cv::Point2d ToView(const cv::Point3d& direction) {
  const cv::Point2d across(direction.x, direction.y);
  const double angle = std::atan2(cv::norm(across), direction.z);
  if (angle <= kKneeAngle) return across / direction.z;
  return across * (kKneeRadius + kKneeSlope * (angle - kKneeAngle)) / cv::norm(across);
}

cv::Point3d FromView(cv::Point2d point) {
  const double radius = cv::norm(point);
  if (radius <= kKneeRadius) return {point.x, point.y, 1};
  const double angle = std::min(kKneeAngle + (radius - kKneeRadius) / kKneeSlope, std::numbers::pi);
  const cv::Point2d across = point * std::sin(angle) / radius;
  return {across.x, across.y, std::cos(angle)};
}

// Returns a node's position in `window`.
cv::Point2d NodeIn(cv::Rect2d window, cv::Point node) {
  return {window.x + window.width * node.x / (kLattice.width - 1),
          window.y + window.height * node.y / (kLattice.height - 1)};
}

cv::Point2d FractionOf(cv::Rect2d window, cv::Point2d point) {
  return {(point.x - window.x) / window.width, (point.y - window.y) / window.height};
}

// Returns the image's outline in normalized coordinates.
cv::Rect2d NormalizedWindow(const Camera& camera) {
  const auto [fx, fy, cx, cy] = camera.intrinsics();
  return {(-0.5 - cx) / fx, (-0.5 - cy) / fy, camera.size.width / fx, camera.size.height / fy};
}

cv::Rect2d ChooseWindow(const cv::Mat1d& x, const cv::Mat1d& y, double cover) {
  const auto between = [&](const cv::Mat1d& edge, bool low) {
    double min = 0;
    double max = 0;
    cv::minMaxLoc(edge, &min, &max);
    return low ? std::lerp(max, min, cover) : std::lerp(min, max, cover);
  };
  return {cv::Point2d(between(x.col(0), true), between(y.row(0), true)),
          cv::Point2d(between(x.col(x.cols - 1), false), between(y.row(y.rows - 1), false))};
}

LensMaps MakeMaps(Camera camera) {
  // Without a focal length only the pixels' shape is corrected, for which any length serves.
  const bool known = camera.known();
  if (!known) camera.focal_length = 1;
  if (!camera.has_principal_point) camera.principal_point = {};
  const Distortion& lens = camera.distortion;
  const cv::Rect2d given = NormalizedWindow(camera);
  cv::Mat1d view_x(kLattice.size());
  cv::Mat1d view_y(kLattice.size());
  cv::Mat1d cosines(kLattice.size());
  for (int i = 0; i < kLattice.cells(); ++i) {
    const cv::Point2d point = NodeIn(given, kLattice.Cell(i));
    const cv::Point3d direction = lens.Unproject(point);
    const cv::Point2d seen = lens.none() ? point : ToView(direction);
    view_x(i) = seen.x;
    view_y(i) = seen.y;
    cosines(i) = std::max(direction.z, kMinRayCosine);
  }
  const cv::Rect2d view = ChooseWindow(view_x, view_y, 1);
  const double focal = camera.size.height / view.height;
  const cv::Size size(std::max(cvRound(view.width * focal), 1), camera.size.height);
  LensMaps maps{Camera::FromFocalPixels(size, known ? focal : 0, camera.source)};
  for (cv::Mat1f* plane : {&maps.given_x, &maps.given_y, &maps.rectified_x, &maps.rectified_y,
                           &maps.log_correction, &maps.uncertainty})
    plane->create(kLattice.size());
  const cv::Point2d middle = (view.tl() + view.br()) / 2;
  const double gain = 1;
  const double doubt = 1;
  for (int i = 0; i < kLattice.cells(); ++i) {
    const cv::Point2d source =
        FractionOf(given, lens.Project(FromView(NodeIn(view, kLattice.Cell(i)))));
    maps.given_x(i) = source.x;
    maps.given_y(i) = source.y;
    const cv::Point2d seen(view_x(i), view_y(i));
    const cv::Point2d at = FractionOf(view, seen);
    maps.rectified_x(i) = at.x;
    maps.rectified_y(i) = at.y;
    const cv::Point2d assumed = seen - gain * middle;
    maps.log_correction(i) = std::log(cosines(i) * std::sqrt(1 + assumed.dot(assumed)));
    const double outside =
        std::hypot(at.x - std::clamp(at.x, 0.0, 1.0), at.y - std::clamp(at.y, 0.0, 1.0));
    maps.uncertainty(i) =
        doubt * outside + 0.5 * std::abs(std::log(cosines(i) * std::sqrt(1 + seen.dot(seen))));
  }
  if (lens.none()) maps.given_x = cv::Mat1f();
  return maps;
}

bool IsIdeal(const Camera& camera) {
  return camera.distortion.none() && std::abs(std::log(camera.anisotropy)) < 0.005 &&
         (!camera.has_principal_point ||
          cv::norm(camera.principal_point) < 0.05 * camera.focal_length);
}

}  // namespace

std::shared_ptr<const LensMaps> LensMapsOf(const Image& image) {
  const Camera& camera = image.camera;
  if (IsIdeal(camera)) return nullptr;
  using Entry = std::pair<Camera, std::shared_ptr<const LensMaps>>;
  static std::mutex mutex;
  static std::deque<Entry> cache;
  std::unique_lock lock(mutex);
  if (const auto found = std::ranges::find(cache, camera, &Entry::first); found != cache.end())
    return found->second;
  lock.unlock();
  auto maps = std::make_shared<const LensMaps>(MakeMaps(camera));
  lock.lock();
  if (cache.size() >= kCachedCameras) cache.pop_back();
  cache.emplace_front(camera, maps);
  return maps;
}

}  // namespace fathom
