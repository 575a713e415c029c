#include "trainer/optimise/fit_decoder.h"

#include "engine/base/random.h"
#include "trainer/ingest/training_set.h"
#include "trainer/optimise/standardiser.h"

namespace fathom {
namespace {

Standardiser MeasureTokens(std::span<const TokenSample* const> samples) {
  constexpr int kImages = 64;
  constexpr int kCells = 64;
  const std::vector<int> images = EvenSample(samples.size(), kImages);
  Matrix rows(images.size() * kCells, samples[0]->tokens.cells.cols());
  for (int i = 0; i < images.size(); ++i) {
    const Tokens tokens = samples[images[i]]->tokens.Unpack();
    for (int cell = 0; cell < kCells; ++cell)
      rows.row(i * kCells + cell) = tokens.cells.row(cell * tokens.grid.cells() / kCells);
  }
  return Standardiser(rows);
}

// The decoder begins by drawing the samples' mean depth, with small steps and a modest doubt.
Decoder NewDecoder(std::span<const TokenSample* const> samples) {
  Decoder decoder = RandomDecoder(MatteDecoder(samples[0]->tokens.cells.cols()), 0);
  float mean = 0;
  for (const TokenSample* sample : samples)
    mean += Flat(sample->target.log_depth).mean() / samples.size();
  for (const auto& [field, value] : {std::pair(kMiddle, mean), {kStep, -2}, {kDoubt, -2}})
    decoder.layers[Decoder::kOutput].bias.segment<kFieldValues>(field * kFieldValues).fill(value);
  return decoder;
}

}  // namespace

Decoder FitDecoder(std::span<const TokenSample* const> samples, const Decoder& start,
                   const Schedule& schedule) {
  const Standardiser standardiser = MeasureTokens(samples);
  Decoder decoder = start.empty() ? NewDecoder(samples) : start;
  if (!start.empty()) standardiser.UnfoldFrom(decoder.layers[Decoder::kInput]);
  RunAdam(schedule, decoder, [&](int draw, Decoder& gradient) {
    const TokenSample& sample = *samples[SeededRandom(draw)(samples.size())];
    const PackedTokens& tokens = sample.tokens;
    const Matrix cells = Dequantise(tokens.cells, standardiser.Apply(tokens.offsets),
                                    standardiser.Stretch(tokens.steps));
    Decoder::LayerInputs activations;
    Matrix outputs = decoder.Run(cells, tokens.grid, activations);
    DepthLoss(sample, outputs);
    BackPropagate(decoder, cells, tokens.grid, activations, outputs, gradient);
  });
  standardiser.FoldInto(decoder.layers[Decoder::kInput]);
  return decoder;
}

void ShiftLogDepth(float shift, Decoder& decoder) {
  decoder.layers[Decoder::kOutput].bias.segment<kFieldValues>(kMiddle * kFieldValues).array() +=
      shift;
}

}  // namespace fathom
