#include "engine/stages/stack/adapt.h"

#include <cmath>

#include <Eigen/Cholesky>

#include "engine/stages/transfer/fuse.h"

namespace fathom {

Adaptation MakeAdaptation(const Matrix& hidden, const Eigen::VectorXf& errors) {
  Matrix rows(hidden.rows(), Adaptation::kSide);
  rows << hidden, Eigen::VectorXf::Ones(hidden.rows()), errors;
  for (int row = 0; row < rows.rows(); ++row) {
    if (std::isnan(errors[row])) rows.row(row).setZero();
  }
  const Matrix products = Multiply(rows.transpose(), rows);
  Adaptation adaptation{};
  for (int row = 0, i = 0; row < Adaptation::kSide; ++row) {
    for (int column = 0; column <= row; ++column) adaptation.products[i++] = products(row, column);
  }
  return adaptation;
}

Eigen::VectorXf Adapt(std::span<const Adaptation> adaptation_of_pair,
                      std::span<const Neighbour> similar, const Matrix& hidden) {
  constexpr double kRidge = 100;  // The ridge penalty weighs as much as this many patches.
  constexpr int kUnknowns = kAdaptedWidth + 1;
  Adaptation sum{};
  for (const Neighbour& neighbour : similar) {
    const Adaptation& terms = adaptation_of_pair[PairOf(neighbour.entry)];
    for (size_t i = 0; i < sum.products.size(); ++i) sum.products[i] += terms.products[i];
  }
  Eigen::MatrixXd lower = Eigen::MatrixXd::Zero(Adaptation::kSide, Adaptation::kSide);
  for (int row = 0, i = 0; row < Adaptation::kSide; ++row) {
    for (int column = 0; column <= row; ++column) lower(row, column) = sum.products[i++];
  }
  lower.diagonal().array() += kRidge;
  const Eigen::VectorXf change = lower.topLeftCorner(kUnknowns, kUnknowns)
                                     .llt()
                                     .solve(lower.row(kUnknowns).head(kUnknowns).transpose())
                                     .cast<float>();
  // Like fusion, this biases depth nearer, by the variance of the errors on the similar images.
  const float variance =
      (lower(kUnknowns, kUnknowns) - kRidge) / lower(kAdaptedWidth, kAdaptedWidth);
  return (hidden * change.head(kAdaptedWidth)).array() +
         (change[kAdaptedWidth] - kNearBias * variance);
}

}  // namespace fathom
