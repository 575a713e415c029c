// Trains a Decoder by back-propagation, whatever its outputs mean.
#pragma once

#include <absl/functional/function_ref.h>

#include "engine/stages/backbone/decoder.h"

namespace fathom {

Decoder RandomDecoder(DecoderShape shape, int seed);

// Adds a loss's derivatives with respect to the decoder's parameters to `gradient`. `at_outputs`
// has the derivatives with respect to the result of the Run() call that took `cells` and filled
// `activations`.
void BackPropagate(const Decoder& decoder, const Matrix& cells, Grid grid,
                   const Decoder::LayerInputs& activations, const Matrix& at_outputs,
                   Decoder& gradient);

struct Schedule {
  int draws;
  float peak_rate;
  float weight_decay = 0.3f;
  int threads = 1;  // The result does not depend on this.
};

// Trains `decoder`. Each call of `draw` gets the next number, and adds the gradient of one example
// to its second argument.
void RunAdam(const Schedule& schedule, Decoder& decoder,
             absl::FunctionRef<void(int, Decoder&)> draw);

}  // namespace fathom
