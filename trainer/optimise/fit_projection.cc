#include "trainer/optimise/fit_projection.h"

#include <cmath>

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <opencv2/core.hpp>

namespace fathom {
namespace {

struct Components {
  Matrix directions;
  RowVector variances;
};

// Finds the leading eigenvectors by subspace iteration. A full decomposition would take seconds,
// and most of its results would be discarded.
Components LeadingComponents(const Matrix& covariance) {
  constexpr int kIterations = 8;
  constexpr int kWidth = kComponents + 32;
  cv::RNG random(1);
  Matrix basis =
      Matrix::NullaryExpr(covariance.rows(), kWidth, [&] { return random.uniform(-1.f, 1.f); });
  for (int i = 0; i < kIterations; ++i) {
    const Eigen::HouseholderQR<Eigen::MatrixXf> qr(Multiply(covariance, basis));
    basis = qr.householderQ() * Eigen::MatrixXf::Identity(covariance.rows(), kWidth);
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(
      Multiply(basis.transpose(), Multiply(covariance, basis)));
  return {Multiply(basis, Matrix(solver.eigenvectors().rightCols(kComponents))),
          solver.eigenvalues().tail(kComponents).transpose()};
}

}  // namespace

Projection FitProjection(Matrix rows) {
  Projection projection{.mean = rows.colwise().mean()};
  rows.rowwise() -= projection.mean;
  Eigen::Array<float, 1, Eigen::Dynamic> deviation = rows.colwise().norm() / std::sqrt(rows.rows());
  deviation += 0.1f * deviation.mean() + 1e-3f;  // A bin that hardly varies is mostly noise.
  rows.array().rowwise() /= deviation;

  Matrix covariance = Multiply(rows.transpose(), rows) / rows.rows();
  covariance.diagonal().array() += 0.05f;  // This keeps full rank, however few the images.
  const Components leading = LeadingComponents(covariance);
  // Half-way whitening cross-validates better than none, and better than full.
  const RowVector scales = leading.variances.array().pow(-0.25f);
  projection.basis =
      deviation.inverse().matrix().asDiagonal() * leading.directions * scales.asDiagonal();
  return projection;
}

}  // namespace fathom
