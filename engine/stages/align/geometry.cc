#include "engine/stages/align/geometry.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "engine/base/random.h"
#include "engine/base/statistics.h"

namespace fathom {
namespace {

constexpr float kLengthNoise = 0.03f;
constexpr float kGroundNoise = 0.03f;

constexpr Grid kProbes{32, 24};
constexpr int kTrials = 200;
constexpr float kOnPlane = 0.04f;  // This bounds the error in inverse depth, as a share of it.
constexpr float kBelowPlane = 0.25f;
constexpr float kMinShare = 0.06f;  // The ground must fill this much of the image.
// A point below a plane counts this much against it, since the ground is what nothing lies under.
constexpr float kBelowPenalty = 4;
// The camera may look down by 60 degrees and up by 20, and roll by 20.
constexpr float kMaxDownSine = 0.87f;
constexpr float kMaxTiltSine = 0.34f;
// A ray that meets the ground at a smaller sine than this would magnify any error in the horizon.
constexpr float kMinGrazing = 0.06f;
constexpr float kFarBackground = 3;  // A background is far at this many times the ground's depth.

Eigen::Vector3f RayAt(const Camera& camera, cv::Point2f at) {
  const cv::Point3d ray =
      camera.Ray({at.x * camera.size.width - 0.5, at.y * camera.size.height - 0.5});
  return Eigen::Vector3d(ray.x, ray.y, 1).cast<float>();
}

// A plane is the vector p for which p . point = 1. It points from the camera to the plane, and its
// length is the inverse of the distance.
using Points = Eigen::Matrix<float, Eigen::Dynamic, 3>;

bool CouldBeGround(const Eigen::Vector3f& plane) {
  const Eigen::Vector3f down = plane.normalized();
  return down.y() > 0 && down.z() < kMaxDownSine && down.z() > -kMaxTiltSine &&
         std::abs(down.x()) < kMaxTiltSine * down.head(2).norm();
}

std::vector<int> On(const Eigen::Vector3f& plane, const Points& points) {
  std::vector<int> on;
  for (int i = 0; i < points.rows(); ++i) {
    if (std::abs(points.row(i).dot(plane) - 1) < kOnPlane) on.push_back(i);
  }
  return on;
}

std::optional<Eigen::Vector3f> FindGround(const Points& points) {
  cv::RNG random = SeededRandom(0);
  const auto low = [&] { return random.uniform(kProbes.cells() / 2, kProbes.cells()); };
  std::optional<Eigen::Vector3f> best;
  float best_score = kMinShare * points.rows();
  for (int trial = 0; trial < kTrials; ++trial) {
    const Eigen::Matrix3f three = points(std::array{low(), low(), low()}, Eigen::placeholders::all);
    const Eigen::Vector3f plane = three.inverse() * Eigen::Vector3f::Ones();
    if (!plane.allFinite() || !CouldBeGround(plane)) continue;
    const Eigen::ArrayXf depths = (points * plane).array() - 1;
    const float score =
        (depths.abs() < kOnPlane).count() - kBelowPenalty * (depths > kBelowPlane).count();
    if (score > best_score) std::tie(best, best_score) = std::pair(plane, score);
  }
  for (int refit = 0; refit < 2 && best; ++refit) {
    const Eigen::MatrixX3d on = points(On(*best, points), Eigen::placeholders::all).cast<double>();
    best = (on.transpose() * on).ldlt().solve(on.colwise().sum().transpose()).cast<float>();
  }
  return best && CouldBeGround(*best) ? best : std::nullopt;
}

}  // namespace

std::vector<Sample> SampleLength(const KnownLength& length, const cv::Mat1f& log_depth,
                                 const Camera& camera) {
  std::vector<Sample> ends;
  Eigen::Vector3f between = Eigen::Vector3f::Zero();
  for (const cv::Point2f pixel : {length.from, length.to}) {
    const cv::Point2f at((pixel.x + 0.5f) / camera.size.width,
                         (pixel.y + 0.5f) / camera.size.height);
    ends.push_back({at, ValueAt(log_depth, at)});
    between = RayAt(camera, at) * std::exp(ends.back().log_depth) - between;
  }
  // A length along the line of sight rests on the estimate's own relief, and so says less. Its
  // ends are known only to a pixel.
  const float along = std::abs(between.normalized().z());
  for (Sample& end : ends) {
    end.log_depth += std::log(length.length_m / std::max(between.norm(), 1e-9f));
    end.noise = kLengthNoise + 0.15f * along * along + 1 / cv::norm(length.to - length.from);
  }
  return ends;
}

Ground SampleGround(float camera_height_m, const cv::Mat1f& log_depth, const Camera& camera,
                    bool unfamiliar) {
  const auto place = [](int i) {
    const cv::Point cell = kProbes.Cell(i);
    return cv::Point2f((cell.x + 0.5f) / kProbes.width, (cell.y + 0.5f) / kProbes.height);
  };
  Points points(kProbes.cells(), 3);
  for (int i = 0; i < kProbes.cells(); ++i)
    points.row(i) = RayAt(camera, place(i)) * std::exp(ValueAt(log_depth, place(i)));
  const std::optional<Eigen::Vector3f> plane = FindGround(points);
  if (!plane) return {};
  std::vector<Sample> samples;
  const std::vector<int> on = On(*plane, points);
  const Eigen::VectorXf depths = points.col(2);
  const float background = Quantile(std::vector(depths.begin(), depths.end()), 0.97);
  Eigen::Vector3f down = *plane;
  if (unfamiliar && background > kFarBackground * depths(on).mean()) down.z() -= 1 / background;
  for (const int i : on) {
    const float descent = down.normalized().dot(points.row(i)) / points(i, 2);
    if (descent > kMinGrazing)
      samples.push_back({place(i), std::log(camera_height_m / descent), kGroundNoise});
  }
  return {samples, 1 / plane->norm()};
}

}  // namespace fathom
