#include "engine/backbone/sight.h"

namespace fathom {

Sight See(const Backbone& backbone, std::span<const Decoder> decoders, const Image& image) {
  return See(backbone.Run(image.pixels, TokenGrid(image.size)), decoders);
}

Sight See(const Tokens& tokens, std::span<const Decoder> decoders) {
  Sight sight{tokens.whole.tail(tokens.whole.size() / kTaps),
              cv::Mat1f::zeros(tokens.grid.size() * kCellSide)};
  Decoder::LayerInputs unused;
  Eigen::ArrayXf squares = Flat(sight.log_depth);
  for (const Decoder& decoder : decoders) {
    const cv::Mat1f log_depth = decoder.Predict(tokens.cells, tokens.grid, unused);
    Flat(sight.log_depth) += Flat(log_depth) / decoders.size();
    squares += (Flat(log_depth) - Flat(log_depth).mean()).square() / decoders.size();
  }
  if (decoders.size() == 1) return sight;
  const Eigen::ArrayXf shape = Flat(sight.log_depth) - Flat(sight.log_depth).mean();
  sight.spread.create(sight.log_depth.size());
  Flat(sight.spread) = (squares - shape.square()).max(0.0f).sqrt();
  return sight;
}

}  // namespace fathom
