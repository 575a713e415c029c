// Implements Herrera's parameter learning: a leave-one-out grid search over descriptor weights and
// the number of neighbours, k.
#pragma once

#include "common/progress.h"
#include "engine/model/parameters.h"

namespace fathom {

// Holds the error of fusion at each point of the grid, with a row for each set of weights and a
// column for each k. The errors are logarithms, so that easy and hard images count equally.
using ErrorSurface = Matrix;

// Returns the mean error surface of a sample of the pairs.
ErrorSurface MeanErrorSurface(const ModelParameters& model, const Workers& workers);

TransferParameters BestParameters(const ErrorSurface& surface);

// Chooses k and the weight of the backbone's descriptor for the retrieval of `accurate`.
TransferParameters TuneBackbone(const ModelParameters& model, const Workers& workers);

// Tunes each pair's own weights and k. One image's error surface is mostly noise, so `mean` serves
// as a prior.
void TunePairs(ModelParameters& model, const ErrorSurface& mean, const Workers& workers);

}  // namespace fathom
