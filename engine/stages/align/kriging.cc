#include "engine/stages/align/kriging.h"

#include <algorithm>
#include <numeric>

#include <Eigen/Cholesky>

namespace fathom {
namespace {

constexpr int kGlobalSamples = 64;
constexpr int kLocalSamples = 48;
constexpr int kTileSide = 13;

// The first is a sensor's own noise. The others are in units of ErrorModel::shape. Beside an
// outline, a measurement may belong to either side. The estimate's contrast and its fine detail may
// each be too strong or too weak throughout.
constexpr float kSensorNoise = 0.002f;
constexpr float kOutlineNoise = 2.5f;
constexpr float kContrast = 0.1f;
constexpr float kDetailContrast = 3;

class Process {
 public:
  // `trend` weighs a constant, the estimate's depth and its detail.
  Process(Matrix sites, const Eigen::VectorXf& errors, const Eigen::VectorXf& noise,
          const Eigen::Vector3f& trend)
      : sites_(std::move(sites)) {
    const Eigen::VectorXf amplitudes = sites_.row(kAmplitude);
    const Eigen::MatrixXd basis = (trend.asDiagonal() * BasisOf(sites_)).cast<double>();
    Eigen::MatrixXd covariance =
        (amplitudes.asDiagonal() * ExponentialCorrelation(sites_, sites_) * amplitudes.asDiagonal())
            .cast<double>();
    covariance += basis.transpose().lazyProduct(basis);
    covariance.diagonal() += noise.cwiseAbs2().cast<double>();
    const Eigen::VectorXd solution = covariance.llt().solve(errors.cast<double>());
    weights_ = solution.cast<float>().cwiseProduct(amplitudes);
    slopes_ = (basis * solution).cast<float>().cwiseProduct(trend);
  }

  // Returns the correction at each of `targets`, and gives `nearest` their largest correlations.
  RowVector At(const Matrix& targets, RowVector* nearest = nullptr) const {
    const Matrix correlation = ExponentialCorrelation(sites_, targets);
    if (nearest != nullptr) {
      nearest->setZero(targets.cols());
      for (const auto& row : correlation.rowwise()) *nearest = nearest->cwiseMax(row);
    }
    return Multiply(weights_, correlation).cwiseProduct(targets.row(kAmplitude)) +
           Multiply(slopes_, BasisOf(targets));
  }

 private:
  static Matrix BasisOf(const Matrix& sites) {
    Matrix basis(3, sites.cols());
    basis << RowVector::Ones(sites.cols()), sites.row(kLogDepth), sites.row(kDetail);
    return basis;
  }

  Matrix sites_;
  RowVector weights_;
  RowVector slopes_;
};

std::vector<int> NearestTo(cv::Rect tile, Grid grid, std::span<const Sample> samples) {
  const cv::Point2f centre = cv::Point2f(tile.tl() + tile.br()) / 2;
  std::vector<float> distances(samples.size());
  std::ranges::transform(samples, distances.begin(), [&](const Sample& sample) {
    const cv::Point2f gap(sample.at.x * grid.width - centre.x,
                          sample.at.y * grid.height - centre.y);
    return gap.dot(gap);
  });
  std::vector<int> nearest(samples.size());
  std::iota(nearest.begin(), nearest.end(), 0);
  std::ranges::nth_element(nearest, nearest.begin() + kLocalSamples, {},
                           [&](int i) { return distances[i]; });
  nearest.resize(kLocalSamples);
  return nearest;
}

}  // namespace

Kriged Krige(const SiteGrid& sites, std::span<const Sample> samples, const Eigen::VectorXf& errors,
             ErrorModel model) {
  const Matrix measured = sites.Of(samples);
  Eigen::VectorXf noise(samples.size());
  for (int i = 0; i < samples.size(); ++i) {
    noise[i] = std::hypot((kSensorNoise + samples[i].noise) / model.shape,
                          kOutlineNoise * measured(kRoughness, i), 0.005f);
  }
  const auto all = Eigen::placeholders::all;
  const std::vector<int> few = sites.Thin(samples, kGlobalSamples);
  const Process global(measured(all, few), errors(few), noise(few),
                       {model.scale / model.shape, kContrast, kDetailContrast});
  const bool exact = few.size() == samples.size();
  const Eigen::VectorXf left = errors - global.At(measured).transpose();

  const Grid grid = sites.grid();
  Kriged kriged{cv::Mat1f(grid.size()), cv::Mat1f(grid.size())};
  for (int top = 0; top < grid.height; top += kTileSide) {
    for (int x = 0; x < grid.width; x += kTileSide) {
      const cv::Rect tile = cv::Rect(x, top, kTileSide, kTileSide) & cv::Rect({}, grid.size());
      const Matrix cells = sites.In(tile);
      RowVector nearest;
      RowVector correction = global.At(cells, exact ? &nearest : nullptr);
      if (!exact) {
        const std::vector<int> near = NearestTo(tile, grid, samples);
        const Process local(measured(all, near), left(near), noise(near), {0, 0, kDetailContrast});
        const RowVector more = local.At(cells, &nearest);
        // Tiles extrapolate differently, so far from the samples their seams would show.
        correction.array() += more.array() * (4 * nearest.array() - 2.4f).max(0.0f).min(1.0f);
      }
      cv::Mat(tile.size(), CV_32F, correction.data()).copyTo(kriged.correction(tile));
      cv::Mat(tile.size(), CV_32F, nearest.data()).copyTo(kriged.correlation(tile));
    }
  }
  return kriged;
}

}  // namespace fathom
