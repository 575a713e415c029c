#include "engine/stages/judge/confidence.h"

#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

// An uncalibrated model uses these uncertainties. Both exceed what real data sets need.
constexpr float kCautiousNew = 0.9f;
constexpr float kCautiousRegistered = 0.15f;

cv::Mat1f OnGrid(const cv::Mat1f& plane, cv::Size size = kJudgeGrid.size()) {
  if (plane.empty()) return cv::Mat1f::zeros(size);
  return ResamplePlane(plane, size);
}

// Builds a network's input matrix one column at a time.
class Columns {
 public:
  Columns(int count, Grid grid) : size_(grid.size()), transposed_(count, grid.cells()) {}

  template <class Values>
  void Add(const Eigen::DenseBase<Values>& values) {
    transposed_.row(next_++) = values.transpose();
  }
  void Add(const cv::Mat1f& plane) { Add(Flat(OnGrid(plane, size_))); }
  void Add(float value) { transposed_.row(next_++).setConstant(value); }
  void AddPatches(const Eigen::VectorXf& values) { Add(AsPlane(values, kPatchGrid)); }

  // Adds a magnitude on a log scale, since errors matter in proportion to their size.
  void AddSize(const cv::Mat1f& plane) { Add((Flat(OnGrid(plane, size_)).abs() + 0.003f).log()); }

  Matrix Finish() const { return transposed_.transpose(); }

 private:
  cv::Size size_;
  Matrix transposed_;
  int next_ = 0;
};

// Returns how much log depth varies around each cell.
cv::Mat1f Roughness(const cv::Mat1f& log_depth, float sigma) {
  return Blur(cv::abs(log_depth - Blur(log_depth, sigma)), sigma);
}

void AddRegistration(const ErrorCues& cues, Columns& columns) {
  const Prior& prior = cues.prior;
  const cv::Mat1f depth = OnGrid(prior.log_depth);
  columns.Add(prior.trust);
  columns.Add(Blur(OnGrid(prior.trust), 4));
  columns.Add(prior.support);
  columns.AddSize(prior.disagreement);
  columns.AddSize(Blur(OnGrid(prior.disagreement), 2));
  columns.Add(prior.correlation);
  columns.Add(std::log1p(static_cast<float>(prior.inliers)));
  columns.AddSize(depth - OnGrid(cues.unregistered));
  columns.AddSize(Roughness(depth, 0.8f));
  columns.Add(cues.fusion.spread);
}

}  // namespace

Matrix TrustInputs(const Prior& prior, const cv::Mat1f& unregistered) {
  const cv::Mat1f& depth = prior.log_depth;
  const cv::Mat1f wide_trust = Blur(prior.trust, 4);
  const Eigen::ArrayXf alternative = Flat(OnGrid(unregistered, depth.size())) - Flat(depth);
  Columns columns(kTrustInputs, kViewGrid);
  columns.Add(alternative);
  columns.Add(alternative * (1 - Flat(prior.trust)));
  columns.Add(alternative * (1 - prior.correlation));
  columns.Add(prior.trust);
  columns.Add(wide_trust);
  columns.Add(prior.support);
  columns.Add(prior.disagreement);
  columns.Add(prior.correlation);
  for (const int reach : {1, 3}) {
    const cv::Mat1b window = cv::Mat1b::ones(2 * reach + 1, 2 * reach + 1);
    for (const cv::MorphTypes side : {cv::MORPH_ERODE, cv::MORPH_DILATE}) {
      cv::Mat1f extreme;
      cv::morphologyEx(depth, extreme, side, window);
      columns.Add(Flat(extreme) - Flat(depth));
    }
    columns.Add(Flat(Blur(depth, reach)) - Flat(depth));
  }
  return columns.Finish();
}

void WeighRegistration(const Network& trust, const cv::Mat1f& unregistered, Prior& prior) {
  if (trust.empty() || prior.views == 0) return;
  Flat(prior.log_depth) +=
      kTrustUnit * trust.Predict(TrustInputs(prior, unregistered)).array().max(-10.0f).min(10.0f);
}

Matrix UncertaintyInputs(const ErrorCues& cues) {
  Columns columns(kUncertaintyInputs, kJudgeGrid);
  AddRegistration(cues, columns);
  const cv::Mat1f depth = OnGrid(cues.log_depth);
  const Matrix positions = Positions(kJudgeGrid);
  columns.Add(positions.col(0));
  columns.Add(positions.col(1));
  columns.Add(depth);
  columns.Add(Flat(depth).mean());
  columns.Add(depth - Blur(depth, 6));
  columns.Add(depth - OnGrid(cues.fusion.log_depth));
  columns.AddSize(Roughness(depth, 0.8f));
  columns.AddSize(Roughness(depth, 3));
  columns.Add(Flat(cues.fusion.spread).mean());
  columns.Add(cues.similarity);
  if (const std::optional<Level0>& level0 = cues.level0) {
    const Eigen::VectorXf guess = level0->cue_predictions.rowwise().mean();
    columns.AddPatches(guess - level0->fused);
    columns.AddPatches((level0->cue_predictions.colwise() - guess).rowwise().norm());
    columns.AddPatches(level0->regressed - level0->fused);
  } else {
    for (int i = 0; i < 3; ++i) columns.Add(0.0f);
  }

  return columns.Finish();
}

cv::Mat1f CalibratedUncertainty(const UncertaintyModel& model, const ErrorCues& cues) {
  const cv::Mat1f trust = OnGrid(cues.prior.trust);
  const float factor = model.factors[cues.prior.views > 0];
  Eigen::ArrayXf u = kCautiousNew + Flat(trust) * (kCautiousRegistered - kCautiousNew);
  if (factor > 0)
    u = factor * model.network.Predict(UncertaintyInputs(cues)).array().min(1.5f).max(-7.0f).exp();
  return AsPlane(u, kJudgeGrid);
}

}  // namespace fathom
