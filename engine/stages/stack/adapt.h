// Retraining on the similar images, for every request, in closed form.
//
// With the hidden layers fixed, the best change to the output layer is a ridge regression. Each
// pair stores its terms of the normal equations, so a request only adds them up and solves.
#pragma once

#include <array>
#include <span>

#include "engine/simd/matrix.h"
#include "engine/stages/retrieve/neighbours.h"

namespace fathom {

inline constexpr int kAdaptedWidth = 32;  // Of the last hidden layer.
inline constexpr int kSimilarImages = 50;

// The lower triangle, by rows, of A'A. A has a row for each measured patch: its last hidden layer,
// a 1, and the network's error there.
struct Adaptation {
  static constexpr int kSide = kAdaptedWidth + 2;

  std::array<float, kSide*(kSide + 1) / 2> products;
};

// `errors` is the truth less the output, and NaN where nothing was measured.
Adaptation MakeAdaptation(const Matrix& hidden, const Eigen::VectorXf& errors);

// What to add to the output for each row of `hidden`.
Eigen::VectorXf Adapt(std::span<const Adaptation> adaptation_of_pair,
                      std::span<const Neighbour> similar, const Matrix& hidden);

}  // namespace fathom
