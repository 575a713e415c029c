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

// Outside the view, depth is that of its nearest point. The uncertainty grows by this much for each
// width or height of the view, up to a limit.
constexpr double kPerViewOutside = 1;
constexpr double kMaxOutside = 2;
// This share of a correction to log depth is added to the uncertainty.
constexpr double kShareOfCorrection = 0.5;

// Rays are drawn as a pinhole draws them up to this angle from the axis. Beyond it the distance
// from the axis grows at a constant rate, so that a fisheye's corners fit in the view.
constexpr double kKneeAngle = std::numbers::pi / 4;
constexpr double kKneeRadius = 1;  // These are the tangent and its derivative at that angle.
constexpr double kKneeSlope = 2;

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

// Returns a rectangle within the outline of the lattice. A view that held the whole outline would
// show invented pixels, which mislead the model more than extrapolating to the corners costs.
cv::Rect2d Inscribed(const cv::Mat1d& x, const cv::Mat1d& y) {
  const auto min = [](const cv::Mat1d& edge) {
    return *std::min_element(edge.begin(), edge.end());
  };
  const auto max = [](const cv::Mat1d& edge) {
    return *std::max_element(edge.begin(), edge.end());
  };
  cv::Rect2d view(cv::Point2d(max(x.col(0)), max(y.row(0))),
                  cv::Point2d(min(x.col(x.cols - 1)), min(y.row(y.rows - 1))));
  // Absurd coefficients could leave a view without area.
  const double min_side = std::max({view.width / 32, view.height / 32, 1e-3});
  view.width = std::max(view.width, min_side);
  view.height = std::max(view.height, min_side);
  return view;
}

// Returns the pinhole that shows `view`, with as many rows as the given camera has.
Camera PinholeOf(const cv::Rect2d& view, const Camera& given) {
  const double focal = given.size.height / view.height;
  const cv::Size size(std::max(cvRound(view.width * focal), 1), given.size.height);
  Camera pinhole =
      Camera::FromIntrinsics(size, {focal, focal, -view.x * focal - 0.5, -view.y * focal - 0.5});
  pinhole.source = given.source;
  return pinhole;
}

LensMaps MakeMaps(const Camera& camera, const cv::Rect2d& part) {
  const Distortion& lens = camera.distortion;
  const cv::Rect2d given = NormalizedWindow(camera);
  LensMaps maps;
  for (cv::Mat1f* plane : {&maps.given_x, &maps.given_y, &maps.rectified_x, &maps.rectified_y,
                           &maps.log_correction, &maps.uncertainty})
    plane->create(kLattice.size());

  cv::Mat1d view_x(kLattice.size());
  cv::Mat1d view_y(kLattice.size());
  for (int i = 0; i < kLattice.cells(); ++i) {
    const cv::Point3d direction = lens.Unproject(NodeIn(given, kLattice.Cell(i)));
    const cv::Point2d seen = ToView(direction);
    view_x(i) = seen.x;
    view_y(i) = seen.y;
    // Beyond the knee, a ray is wider than the view suggests. The distance along it is kept.
    const double ratio = std::max(direction.z, kMinRayCosine) * std::sqrt(1 + seen.dot(seen));
    maps.log_correction(i) = cv::norm(seen) > kKneeRadius ? std::log(ratio) : 0;
  }
  const cv::Rect2d whole = Inscribed(view_x, view_y);
  const cv::Rect2d view(whole.x + part.x * whole.width, whole.y + part.y * whole.height,
                        part.width * whole.width, part.height * whole.height);
  maps.camera = PinholeOf(view, camera);

  for (int i = 0; i < kLattice.cells(); ++i) {
    const cv::Point2d source =
        FractionOf(given, lens.Project(FromView(NodeIn(view, kLattice.Cell(i)))));
    maps.given_x(i) = source.x;
    maps.given_y(i) = source.y;
    const cv::Point2d at = FractionOf(view, {view_x(i), view_y(i)});
    maps.rectified_x(i) = at.x;
    maps.rectified_y(i) = at.y;
    const cv::Point2d nearest(std::clamp(at.x, 0.0, 1.0), std::clamp(at.y, 0.0, 1.0));
    maps.uncertainty(i) = std::min(kPerViewOutside * cv::norm(at - nearest), kMaxOutside) +
                          kShareOfCorrection * std::abs(maps.log_correction(i));
  }
  return maps;
}

}  // namespace

std::shared_ptr<const LensMaps> LensMapsOf(const Camera& camera, const cv::Rect2d& part) {
  using Entry = std::pair<std::pair<Camera, cv::Rect2d>, std::shared_ptr<const LensMaps>>;
  static std::mutex mutex;
  static std::deque<Entry> cache;
  const std::pair key(camera, part);
  std::unique_lock lock(mutex);
  if (const auto found = std::ranges::find(cache, key, &Entry::first); found != cache.end())
    return found->second;
  lock.unlock();
  auto maps = std::make_shared<const LensMaps>(MakeMaps(camera, part));
  lock.lock();
  if (cache.size() >= kCachedCameras) cache.pop_back();
  cache.emplace_front(key, maps);
  return maps;
}

}  // namespace fathom
