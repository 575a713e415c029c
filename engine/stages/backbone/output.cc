#include "engine/stages/backbone/output.h"

namespace fathom {

BackboneOutput Decode(const Tokens& tokens, std::span<const Decoder> decoders) {
  BackboneOutput output{tokens.whole.tail(tokens.whole.size() / kTaps),
                        cv::Mat1f::zeros(tokens.grid.size() * kCellSide)};
  Decoder::LayerInputs unused;
  Eigen::ArrayXf squares = Flat(output.log_depth);
  for (const Decoder& decoder : decoders) {
    const cv::Mat1f log_depth = decoder.Predict(tokens.cells, tokens.grid, unused);
    Flat(output.log_depth) += Flat(log_depth) / decoders.size();
    squares += (Flat(log_depth) - Flat(log_depth).mean()).square() / decoders.size();
  }
  if (decoders.size() == 1) return output;
  const Eigen::ArrayXf shape = Flat(output.log_depth) - Flat(output.log_depth).mean();
  output.spread.create(output.log_depth.size());
  Flat(output.spread) = (squares - shape.square()).max(0.0f).sqrt();
  return output;
}

}  // namespace fathom
