#include "engine/stages/register/motion.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <Eigen/Cholesky>
#include <Eigen/Geometry>

namespace fathom {
namespace {

constexpr int kMinInliers = 7;
constexpr int kMaxTrials = 300;
constexpr float kPixel = 1 / 277.0f;  // One pixel of a 320x240 image, in Keypoint units.
constexpr float kInlierDistance = 3 * kPixel;

// A Step updates the rotation (3), the translation (3), the log focal length and the log zoom.
using Step = Eigen::Matrix<float, 8, 1>;

// Holds the standard deviations of Gaussian priors on the translation, focal length and zoom.
struct PriorSigmas {
  float shift;
  float focal_length;
  float zoom;
};

// Holds the priors of a fit: the expected optics, and the deviations allowed.
struct MotionPrior {
  const Motion& lenses;
  PriorSigmas freedom;
};

constexpr PriorSigmas kFixedLens{1, 1e-3f, 1e-3f};
constexpr PriorSigmas kSameLens{0.05f, 0.1f, 1e-3f};
constexpr PriorSigmas kOtherLens{0.05f, 0.1f, 1};

float SquaredError(const Motion& motion, const Correspondence& c) {
  const Eigen::Vector3f point = motion.Move(c.reference.x, c.reference.y, c.depth_m);
  if (!(point.z() > 0)) return 1;
  return (motion.Project(point) - Eigen::Vector2f(c.query.x, c.query.y)).squaredNorm();
}

// Sums the MSAC cost, which is 1 for an outlier and smaller the better an inlier fits.
float Cost(const Motion& motion, std::span<const Correspondence> correspondences) {
  float cost = 0;
  for (const Correspondence& c : correspondences) {
    cost += std::fmin(SquaredError(motion, c) / (kInlierDistance * kInlierDistance), 1.0f);
  }
  return cost;
}

std::vector<Correspondence> Inliers(const Motion& motion, std::span<const Correspondence> all,
                                    float distance = kInlierDistance) {
  std::vector<Correspondence> inliers;
  std::ranges::copy_if(all, std::back_inserter(inliers), [&](const Correspondence& c) {
    return SquaredError(motion, c) < distance * distance;
  });
  return inliers;
}

// Takes one Gauss-Newton step. Errors beyond `tolerance` are down-weighted (Cauchy loss).
void GaussNewtonStep(Motion& motion, std::span<const Correspondence> correspondences,
                     const MotionPrior& expected, float tolerance) {
  const PriorSigmas& freedom = expected.freedom;
  Eigen::Matrix<float, 8, 8> normal = Eigen::Matrix<float, 8, 8>::Zero();
  Step gradient = Step::Zero();
  // Translation is in units of the scene's depth, so that a desk and a street are damped alike.
  const float scene_m = correspondences.front().depth_m;
  for (const Correspondence& c : correspondences) {
    const Eigen::Vector3f point = motion.Move(c.reference.x, c.reference.y, c.depth_m);
    const Eigen::Vector2f seen = motion.Project(point);
    const Eigen::Vector2f error = seen - Eigen::Vector2f(c.query.x, c.query.y);
    const float weight = 1 / (1 + error.squaredNorm() / (tolerance * tolerance));
    const Eigen::Vector3f by_focal_length = motion.rotation *
                                            Eigen::Vector3f(c.reference.x, c.reference.y, 0) *
                                            (-c.depth_m / motion.focal_length);
    for (int axis = 0; axis < 2; ++axis) {
      Eigen::Vector3f by_point(0, 0, -seen[axis] / point.z());
      by_point[axis] = motion.focal_length * motion.zoom / point.z();
      Step row;
      row << point.cross(by_point), by_point * scene_m, by_point.dot(by_focal_length) + seen[axis],
          seen[axis];
      normal.noalias() += weight * row * row.transpose();
      gradient += weight * error[axis] * row;
    }
  }
  const auto prefer_zero = [&](int index, float value, float deviation) {
    const float stiffness = std::pow(kPixel / deviation, 2);
    normal(index, index) += stiffness;
    gradient[index] += stiffness * value;
  };
  // A small translation and a small rotation look alike, and the rotation is more likely.
  for (int axis = 0; axis < 3; ++axis) {
    prefer_zero(3 + axis, motion.translation_m[axis] / scene_m, freedom.shift);
  }
  prefer_zero(6, std::log(motion.focal_length / expected.lenses.focal_length),
              freedom.focal_length);
  prefer_zero(7, std::log(motion.zoom / expected.lenses.zoom), freedom.zoom);
  normal.diagonal().array() += 1e-4f;

  const Step step = -normal.llt().solve(gradient);
  const Eigen::Quaternionf turn =
      Eigen::Quaternionf(1, step[0] / 2, step[1] / 2, step[2] / 2).normalized();
  motion.rotation = turn * motion.rotation;
  motion.translation_m = turn * motion.translation_m + step.segment<3>(3) * scene_m;
  motion.focal_length *= std::exp(step[6]);
  motion.zoom *= std::exp(step[7]);
}

// Refits to the inliers under a shrinking threshold, to gather inliers that a rough fit missed.
Motion RefineOnInliers(Motion motion, std::span<const Correspondence> all,
                       const MotionPrior& expected) {
  for (const float slack : {3.0f, 2.0f, 1.0f}) {
    const std::vector<Correspondence> inliers = Inliers(motion, all, slack * kInlierDistance);
    if (inliers.size() < 4) break;
    for (int i = 0; i < 2; ++i)
      GaussNewtonStep(motion, inliers, expected, slack * kInlierDistance / 2);
  }
  return motion;
}

float Roll(const Correspondence& c) { return c.query.turns - c.reference.turns; }

// Fits a motion to a minimal sample. True matches rotate by about the same angle, so a sample whose
// keypoint rotations disagree is rejected.
std::optional<Motion> FromSample(const std::array<Correspondence, 3>& sample,
                                 const Motion& lenses) {
  for (const Correspondence& c : sample) {
    if (std::abs(std::remainder(Roll(c) - Roll(sample[0]), 1.0f)) > 0.08f) return std::nullopt;
  }
  Motion motion = lenses;
  motion.rotation =
      Eigen::AngleAxisf(2 * std::numbers::pi_v<float> * Roll(sample[0]), Eigen::Vector3f::UnitZ());
  for (int i = 0; i < 4; ++i) GaussNewtonStep(motion, sample, {lenses, kFixedLens}, 1);
  return motion;
}

}  // namespace

std::optional<MotionFit> FitMotion(std::span<const Correspondence> correspondences,
                                   const Motion& lenses) {
  const int count = correspondences.size();
  if (count < kMinInliers) return std::nullopt;
  std::minstd_rand random(1);
  const auto draw = [&] { return correspondences[random() % count]; };
  Motion best;
  float best_cost = count;
  float best_rough_cost = count - 3;  // Any sample fits itself.
  for (int trial = 0, trials = kMaxTrials; trial < trials; ++trial) {
    const std::optional<Motion> rough = FromSample({draw(), draw(), draw()}, lenses);
    if (!rough) continue;
    const float rough_cost = Cost(*rough, correspondences);
    if (rough_cost >= best_rough_cost) continue;
    best_rough_cost = rough_cost;
    const Motion polished = RefineOnInliers(*rough, correspondences, {lenses, kSameLens});
    const float cost = Cost(polished, correspondences);
    if (cost >= best_cost) continue;
    best = polished;
    best_cost = cost;
    // This many trials draw an all-inlier sample several times, on average.
    trials = std::min<float>(kMaxTrials, 8 / std::pow(1 - cost / count, 3));
  }
  if (best_cost >= count) return std::nullopt;

  // Zooming in looks much like moving forward, so a fitted zoom is accepted only if forward motion
  // cannot explain the parallax.
  const Motion zoomed = RefineOnInliers(best, correspondences, {lenses, kOtherLens});
  const std::vector<Correspondence> shared = Inliers(zoomed, correspondences);
  if (std::abs(std::log(zoomed.zoom / lenses.zoom)) > 0.1f &&
      Cost(zoomed, shared) < Cost(best, shared) / 2 - 1) {
    best = zoomed;
  }
  const int inliers = Inliers(best, correspondences).size();
  if (inliers < kMinInliers) return std::nullopt;
  return MotionFit{best, inliers};
}

}  // namespace fathom
