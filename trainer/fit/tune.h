// Herrera's parameter learning: a leave-one-out grid search over descriptor weights and k.
#pragma once

#include "common/progress.h"
#include "engine/model/parameters.h"

namespace fathom {

// The error of fusion at each point of the grid, a row for each set of weights and a column for
// each k. It is a logarithm, so that easy and hard images have an equal say.
using ErrorSurface = Matrix;

// Over a sample of the pairs.
ErrorSurface MeanErrorSurface(const ModelParameters& model, const Workers& workers);

TransferParameters BestParameters(const ErrorSurface& surface);

// How much `accurate` should weigh the backbone's descriptor against the rest, and its k.
TransferParameters TuneBackbone(const ModelParameters& model, const Workers& workers);

// Gives each pair its own parameters. One image's surface is mostly noise, so `mean` steadies it.
void TunePairs(ModelParameters& model, const ErrorSurface& mean, const Workers& workers);

}  // namespace fathom
