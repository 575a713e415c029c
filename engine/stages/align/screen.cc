#include "engine/stages/align/screen.h"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "engine/base/statistics.h"

namespace fathom {
namespace {

constexpr int kNeighbours = 5;
// Two errors agree if they differ by less than this many standard deviations, plus the slack.
constexpr float kDeviations = 1.7f;
constexpr float kScreenSlack = 0.1f;
constexpr float kPriorSamples = 6;  // The prior for the shape's error counts as this many samples.

struct Neighbour {
  int index = -1;
  float correlation = -1;
};

using Neighbours = std::array<Neighbour, kNeighbours>;

// Returns the nearest other sites to each, the nearest first.
std::vector<Neighbours> FindNeighbours(const Matrix& sites) {
  const Matrix correlation = ExponentialCorrelation(sites, sites);
  std::vector<Neighbours> found(sites.cols());
  for (int i = 0; i < sites.cols(); ++i) {
    Neighbours& best = found[i];
    for (int j = 0; const float value : correlation.row(i)) {
      if (value > best.back().correlation && j != i) {
        int place = kNeighbours - 1;
        for (; place > 0 && best[place - 1].correlation < value; --place)
          best[place] = best[place - 1];
        best[place] = {j, value};
      }
      ++j;
    }
  }
  return found;
}

// Returns the standard deviation of the difference of two errors, over that of the shape.
float Spread(const Matrix& sites, int one, Neighbour other) {
  return std::sqrt(2 * (1.001f - other.correlation) * sites(kAmplitude, one) *
                   sites(kAmplitude, other.index));
}

}  // namespace

// Samples that lie close together would say only how smooth the error is, so a few are compared.
float EstimateShapeError(const SiteGrid& sites, std::span<const Sample> samples,
                         const Eigen::VectorXf& errors, float prior) {
  constexpr int kCompared = 32;
  constexpr float kMedianToDeviation = 1.48f;
  constexpr float kLeastShare = 0.2f;
  std::vector<int> few = sites.Thin(samples, kCompared);
  std::erase_if(few, [&](int i) { return samples[i].noise > 0; });
  const int count = few.size();
  if (count < 2) return prior;
  const Matrix measured = sites.Of(samples)(Eigen::placeholders::all, few);
  std::vector<float> ratios;
  for (int i = 0; const Neighbours& neighbours : FindNeighbours(measured)) {
    for (const Neighbour other : std::span(neighbours).first(std::min(count - 1, kNeighbours)))
      ratios.push_back(std::abs(errors[few[i]] - errors[few[other.index]]) /
                       Spread(measured, i, other));
    ++i;
  }
  const float seen = std::max(kMedianToDeviation * Quantile(ratios, 0.5), kLeastShare * prior);
  return prior * std::pow(seen / prior, (count - 1) / (count - 1 + kPriorSamples));
}

std::vector<int> FindInliers(const SiteGrid& sites, std::span<const Sample> samples,
                             const Eigen::VectorXf& errors, float shape_error) {
  const int others = std::min<int>(samples.size() - 1, kNeighbours);
  const Matrix measured = sites.Of(samples);
  const std::vector<Neighbours> neighbours = FindNeighbours(measured);
  std::vector<int> inliers;
  for (int i = 0; i < samples.size(); ++i) {
    const auto agrees = [&](Neighbour other) {
      const float noise = samples[i].noise + samples[other.index].noise;
      return std::abs(errors[i] - errors[other.index]) <
             kScreenSlack + kDeviations * (shape_error * Spread(measured, i, other) + noise);
    };
    if (std::ranges::count_if(std::span(neighbours[i]).first(others), agrees) >= (others + 2) / 3)
      inliers.push_back(i);
  }
  return inliers;
}

// Most pictures have much the same layout, so a quadratic surface is first taken from both.
bool AreUnlikeEstimate(std::span<const Sample> samples, const Eigen::VectorXf& errors) {
  constexpr Grid kBins{16, 12};
  constexpr int kMinBins = 36;
  constexpr float kMinRelief = 0.03f;
  constexpr double kMinCorrelation = 0.33;
  constexpr double kSameLayout = 0.8;
  const int count = samples.size();
  cv::Mat1b occupied = cv::Mat1b::zeros(kBins.height + 1, kBins.width + 1);
  Eigen::Matrix<double, Eigen::Dynamic, 6> layout(count, 6);
  Eigen::MatrixX2d depths(count, 2);
  for (int i = 0; i < count; ++i) {
    const auto [x, y] = samples[i].at;
    occupied(cvFloor(y * kBins.height), cvFloor(x * kBins.width)) = 1;
    layout.row(i) << 1, x, y, x * x, x * y, y * y;
    depths.row(i) << samples[i].log_depth, samples[i].log_depth - errors[i];
  }
  const int bins = cv::countNonZero(occupied);
  if (bins < kMinBins) return false;
  const auto correlation = [&] {
    return depths.col(0).dot(depths.col(1)) / depths.colwise().norm().prod();
  };
  depths.rowwise() -= Eigen::RowVector2d(depths.colwise().mean());
  // A street is little more than its layout, and so can't be told from another.
  if (correlation() > kSameLayout) return false;
  depths -= layout * (layout.transpose() * layout).ldlt().solve(layout.transpose() * depths);
  return depths.colwise().norm().minCoeff() > kMinRelief * std::sqrt(count) &&
         correlation() < kMinCorrelation - 1 / std::sqrt(bins);
}

std::optional<float> ContrastAtSteps(const SiteGrid& sites, std::span<const Sample> samples) {
  constexpr float kMinStep = 0.08f;
  constexpr float kMinSteps = 40;
  const Grid grid = sites.grid();
  cv::Mat1f measured(grid.size(), NAN);
  for (const Sample& sample : samples) measured(sites.CellOf(sample.at)) = sample.log_depth;
  // A camera's frames often share a border, which would pass for a match.
  const cv::Point margin(grid.width / 12, grid.height / 12);
  const Grid inner{grid.width - 2 * margin.x, grid.height - 2 * margin.y};
  const auto colour = [&](cv::Point at) {
    return cv::Vec3f(sites.Plane(kBlue)(at), sites.Plane(kGreen)(at), sites.Plane(kRed)(at));
  };
  // Each of these sums the colour's changes, and counts them.
  Eigen::Vector2f at_steps = Eigen::Vector2f::Zero();
  Eigen::Vector2f anywhere = Eigen::Vector2f::Zero();
  for (const cv::Point next : {cv::Point(1, 0), cv::Point(0, 1)}) {
    for (int i = 0; i < inner.cells(); ++i) {
      const cv::Point cell = inner.Cell(i) + margin;
      const float step = std::abs(measured(cell) - measured(cell + next));
      if (std::isnan(step)) continue;
      const Eigen::Vector2f change(cv::norm(colour(cell) - colour(cell + next)), 1);
      anywhere += change;
      if (step > kMinStep) at_steps += change;
    }
  }
  if (at_steps[1] < kMinSteps || anywhere[0] == 0) return std::nullopt;
  return at_steps[0] / at_steps[1] / (anywhere[0] / anywhere[1]);
}

}  // namespace fathom
