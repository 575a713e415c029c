#include "engine/stages/align/shape.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "engine/base/statistics.h"
#include "engine/simd/matrix.h"

namespace fathom {
namespace {

constexpr int kSamplesAcross = 48;
constexpr int kIterations = 12;
constexpr double kInlierError = 0.1;  // The scale of the Cauchy loss, in log depth.
constexpr double kSkyShare = 0.01;    // Below this share of the nearest parts, the shape is sky.
constexpr double kSkyFactor = 4;      // The sky is at most this many times as far as the guess.
constexpr float kMaxLogDepth = 20;

// Least squares flattens a shape that the guess disagrees with, though the shape is the one to
// trust. So it keeps at least this share of the guess's spread.
constexpr double kMinContrast = 0.5;

constexpr double kUsualShift = 0.1;  // The far end is then about ten times as far as the near end.
constexpr double kUsualDepthM = 3;

// Maps a shape to inverse metres, which never fall below `floor`.
struct Affine {
  double scale;
  double shift;
  double floor;
};

struct Samples {
  std::vector<double> shape;
  std::vector<double> guess;  // In inverse metres.
};

// Takes the nearest pixels, because an average across an outline lies on neither surface.
std::vector<double> Subsample(const cv::Mat1f& plane) {
  std::vector<double> samples;
  for (int y = 0; y < kSamplesAcross; ++y) {
    for (int x = 0; x < kSamplesAcross; ++x) {
      samples.push_back(plane((2 * y + 1) * plane.rows / (2 * kSamplesAcross),
                              (2 * x + 1) * plane.cols / (2 * kSamplesAcross)));
    }
  }
  return samples;
}

// Returns the line that gives the shape the guess's median and spread, unless the shape is flat.
std::optional<Affine> MatchQuantiles(const Samples& samples) {
  for (const double tail : {0.2, 0.02, 0.0}) {
    const double high = Quantile(samples.shape, 1 - tail);
    const double spread = high - Quantile(samples.shape, tail);
    if (spread <= 1e-4 * high) continue;
    const double scale =
        (Quantile(samples.guess, 1 - tail) - Quantile(samples.guess, tail)) / spread;
    return Affine{scale, Quantile(samples.guess, 0.5) - scale * Quantile(samples.shape, 0.5),
                  Quantile(samples.guess, 0.02) / kSkyFactor};
  }
  return std::nullopt;
}

// No guess can measure the sky, and its samples would decide the shift.
Samples WithoutSky(const Samples& all) {
  const double sky = kSkyShare * Quantile(all.shape, 0.98);
  Samples ground;
  for (size_t i = 0; i < all.shape.size(); ++i) {
    if (all.shape[i] < sky) continue;
    ground.shape.push_back(all.shape[i]);
    ground.guess.push_back(all.guess[i]);
  }
  return ground;
}

// Takes one step of iteratively reweighted least squares, on the logarithm of the depths' ratio.
Affine Refit(const Samples& samples, Affine line, double min_scale) {
  double total = 0;
  Eigen::Vector2d sums = Eigen::Vector2d::Zero();
  Eigen::Vector2d products = Eigen::Vector2d::Zero();
  for (size_t i = 0; i < samples.shape.size(); ++i) {
    const Eigen::Vector2d pair(samples.shape[i], samples.guess[i]);
    const double fitted = std::max(line.scale * pair[0] + line.shift, line.floor);
    const double middle = std::sqrt(fitted * pair[1]);
    const double error = (fitted - pair[1]) / middle;
    const double weight = 1 / (fitted * middle * (kInlierError * kInlierError + error * error));
    total += weight;
    sums += weight * pair;
    products += weight * pair[0] * pair;
  }
  const Eigen::Vector2d means = sums / total;
  const Eigen::Vector2d moments = products / total - means[0] * means;
  if (moments[0] > 1e-12 * means[0] * means[0])
    line.scale = std::max(moments[1] / moments[0], min_scale);
  line.shift = means[1] - line.scale * means[0];
  return line;
}

std::optional<Affine> Fit(const cv::Mat1f& inverse_depth, const cv::Mat1f& guess) {
  Samples all{Subsample(inverse_depth), Subsample(guess)};
  for (double& value : all.guess)
    value = std::exp(-std::clamp<double>(value, -kMaxLogDepth, kMaxLogDepth));
  const Samples ground = WithoutSky(all);
  std::optional<Affine> line = MatchQuantiles(ground);
  if (!line) return MatchQuantiles(all);
  const double min_scale = kMinContrast * line->scale;
  for (int i = 0; i < kIterations; ++i) line = Refit(ground, *line, min_scale);
  return line;
}

Affine UsualLine(const cv::Mat1f& inverse_depth) {
  const std::vector<double> shape = Subsample(inverse_depth);
  double nearest = Quantile(shape, 0.98);
  if (nearest <= 0) nearest = std::max<double>(Quantile(shape, 1), 1);
  const double scale = 1 / (kUsualDepthM * (Quantile(shape, 0.5) + kUsualShift * nearest));
  const double shift = scale * kUsualShift * nearest;
  return {scale, shift, shift / 2};
}

}  // namespace

cv::Mat1f LogDepthOfShape(const cv::Mat1f& inverse_depth, const cv::Mat1f& guess) {
  const std::optional<Affine> line =
      guess.empty() ? UsualLine(inverse_depth) : Fit(inverse_depth, guess);
  cv::Mat1f log_depth(inverse_depth.size());
  if (!line) {
    cv::resize(guess, log_depth, log_depth.size());
    return log_depth;
  }
  inverse_depth.convertTo(log_depth, CV_32F, line->scale, line->shift);
  // The floor is approached smoothly, so that the farthest things keep their order.
  const float floor = line->floor;
  for (float& value : Flat(log_depth)) {
    if (value < 2 * floor) value = floor * (1 + std::exp(value / floor - 2));
  }
  Flat(log_depth) = (-Flat(log_depth).log()).max(-kMaxLogDepth).min(kMaxLogDepth);
  return log_depth;
}

}  // namespace fathom
