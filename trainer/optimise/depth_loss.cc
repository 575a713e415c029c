#include "trainer/optimise/depth_loss.h"

#include <algorithm>

#include "engine/simd/interpolate.h"
#include "trainer/optimise/fit_network.h"

namespace fathom {
namespace {

// The loss also matches the differences between pixels this far apart, as MiDaS does (Ranftl et
// al., 2020). That keeps walls flat and edges sharp.
constexpr std::array kDifferenceSteps = {1, 2, 4, 8};
constexpr float kDifferenceWeight = 0.4f;
constexpr float kDifferenceEpsilon = 0.005f;
constexpr float kDoubtWeight = 0.02f;

// Adds the loss of the differences along rows or along columns, and its derivatives.
double AddDifferences(const cv::Mat1f& errors, const cv::Mat1f& weights, cv::Point step,
                      cv::Mat1f& gradients) {
  using Row = Eigen::Map<const Eigen::ArrayXf>;
  const int count = errors.cols - step.x;
  Eigen::ArrayXf change(count);
  Eigen::ArrayXf slope(count);
  double loss = 0;
  for (int y = 0; y + step.y < errors.rows; ++y) {
    const cv::Point other = step + cv::Point(0, y);
    change = Row(&errors(other), count) - Row(errors[y], count);
    slope = kDifferenceWeight * Row(&weights(other), count).min(Row(weights[y], count)) *
            (change.square() + kDifferenceEpsilon * kDifferenceEpsilon).rsqrt();
    loss += (slope * (change.square() + kDifferenceEpsilon * kDifferenceEpsilon)).sum();
    slope *= change;
    Eigen::Map<Eigen::ArrayXf>(&gradients(other), count) += slope;
    Eigen::Map<Eigen::ArrayXf>(gradients[y], count) -= slope;
  }
  return loss;
}

// Returns the matrix by which ResizePlane() multiplies a column of `from` values.
Matrix Enlargement(int from, int to) {
  const cv::Mat1f shares = ResizePlane(cv::Mat1f::eye(from, from), {from, to});
  return Eigen::Map<const Matrix>(shares[0], to, from);
}

// Back-propagates through the enlargement of a field to the matte's size.
class FieldGradients {
 public:
  explicit FieldGradients(Grid grid)
      : grid_(grid),
        down_(Enlargement(grid.height * kFieldSide, grid.height * kMatteSide)),
        across_(Enlargement(grid.width * kFieldSide, grid.width * kMatteSide)) {}

  Eigen::ArrayXXf Of(const Eigen::ArrayXf& at_pixels) const {
    const Eigen::Map<const Matrix> pixels(at_pixels.data(), down_.rows(), across_.rows());
    cv::Mat1f field(grid_.size() * kFieldSide);
    MultiplyInto(Multiply(down_.transpose(), pixels), across_,
                 Eigen::Map<Matrix>(field[0], field.rows, field.cols));
    return PixelUnshuffle(field, grid_);
  }

 private:
  Grid grid_;
  Matrix down_;
  Matrix across_;
};

// Replaces `outputs` by the derivatives, given those `at_depth` and those at the enlarged doubt.
void BackToOutputs(const Matte& matte, const LocalContrast& contrast, Grid grid,
                   const Eigen::ArrayXf& at_depth, const Eigen::ArrayXf& at_doubt,
                   Matrix& outputs) {
  std::array<cv::Mat1f, 3> channels;
  cv::split(cv::Mat3f(contrast.colours), channels.data());
  Eigen::ArrayXf side = Flat(matte.side);
  for (int i = 0; i < 3; ++i) side += Flat(matte.gains[i]) * Flat(channels[i]);
  side = side.max(-kSaturated).min(kSaturated);
  const Eigen::ArrayXf inverse = (9 + 3 * side.square()).inverse();
  const cv::Mat1f at_side(matte.side.size());
  Flat(at_side) = at_depth * Flat(matte.step) * ((9 - side.square()) * inverse).square();

  const FieldGradients back(grid);
  const auto field = [&](int index) {
    return outputs.middleCols(index * kFieldValues, kFieldValues).array();
  };
  field(kMiddle) = back.Of(at_depth);
  field(kStep) =
      field(kStep).logistic() * back.Of(at_depth * side * (9 + side.square() / 3) * inverse);
  for (int i = 0; i < 3; ++i) {
    field(kBlueGain + i) = back.Of(Flat(at_side) * (Flat(channels[i]) - Flat(contrast.means[i])) *
                                   Flat(contrast.inverse_deviation));
  }
  field(kDoubt) = back.Of(at_doubt);
  outputs.rightCols(kSideValues) = PixelUnshuffle(at_side, grid);
}

}  // namespace

double DepthLoss(const TokenSample& sample, Matrix& outputs) {
  const Grid grid = sample.tokens.grid;
  const Target& target = sample.target;
  const LocalContrast contrast(sample.colours, grid);
  const Matte matte = MatteOf(outputs, grid, contrast);
  const cv::Mat1f errors = Draw(matte, contrast.colours) - target.log_depth;

  const auto weights = Flat(target.weights);
  const float share = 1 / std::max(weights.sum(), 1.0f);
  const Eigen::ArrayXf error =
      Flat(errors) - target.scale_invariance * share * (weights * Flat(errors)).sum();
  const Eigen::ArrayXf lengths =
      (error.square() + kCharbonnierEpsilon * kCharbonnierEpsilon).sqrt();
  double loss = (weights * lengths).sum();
  cv::Mat1f gradients(errors.size());
  Flat(gradients) = weights * error / lengths;
  Flat(gradients) -= weights * (target.scale_invariance * share * Flat(gradients).sum());
  for (const int step : kDifferenceSteps) {
    for (const cv::Point direction : {cv::Point(1, 0), cv::Point(0, 1)})
      loss += AddDifferences(errors, target.weights, direction * step, gradients);
  }

  // This differentiates the negative log-likelihood of a Laplace distribution, clipped for
  // outliers.
  const cv::Mat1f doubt = ResizePlane(FieldOf(outputs, grid, kDoubt), errors.size());
  const Eigen::ArrayXf at_doubt =
      kDoubtWeight * share * weights * (1 - (lengths * (-Flat(doubt)).exp()).min(8.0f));
  BackToOutputs(matte, contrast, grid, share * Flat(gradients), at_doubt, outputs);
  return loss * share;
}

}  // namespace fathom
