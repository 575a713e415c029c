// Fits a decoder of mattes to measured depth.
#pragma once

#include <span>

#include "trainer/optimise/depth_loss.h"
#include "trainer/optimise/train_decoder.h"

namespace fathom {

inline constexpr float kDecoderRate = 2e-3f;  // This peak rate suits a start from nothing.

// Trains on `samples`, which must not be empty. It goes on from `start`, unless that is empty.
Decoder FitDecoder(std::span<const TokenSample* const> samples, const Decoder& start,
                   const Schedule& schedule);

// Adds `shift` to every log depth that `decoder` draws.
void ShiftLogDepth(float shift, Decoder& decoder);

}  // namespace fathom
