// Adapts the combiner network to the query's similar images, for every request, in closed form.
//
// With the hidden layers fixed, the best change to the output layer is a ridge regression. Each
// pair stores its terms of the normal equations, so a request only adds them up and solves.
#pragma once

#include <array>
#include <span>

#include "engine/simd/matrix.h"
#include "engine/stages/retrieve/neighbours.h"

namespace fathom {

inline constexpr int kAdaptedWidth = 32;  // The width of the last hidden layer.
inline constexpr int kSimilarImages = 50;

// Holds the lower triangle of A'A, row by row. A has one row per measured patch: the activations of
// the last hidden layer, a 1, and the network's error at that patch.
struct Adaptation {
  static constexpr int kSide = kAdaptedWidth + 2;

  std::array<float, kSide*(kSide + 1) / 2> products;
};

// `errors` is the ground truth minus the network's output, and NaN where nothing was measured.
Adaptation MakeAdaptation(const Matrix& hidden, const Eigen::VectorXf& errors);

// Returns the correction to add to the network's output, for each row of `hidden`.
Eigen::VectorXf Adapt(std::span<const Adaptation> adaptation_of_pair,
                      std::span<const Neighbour> similar, const Matrix& hidden);

}  // namespace fathom
