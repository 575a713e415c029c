#include "engine/backbone/sight.h"

namespace fathom {

Sight See(const Backbone& backbone, std::span<const Decoder> decoders, const Image& image) {
  return See(backbone.Run(image.pixels, TokenGrid(image.size)), decoders);
}

Sight See(const Tokens& tokens, std::span<const Decoder> decoders) {
  Sight sight{tokens.whole.tail(tokens.whole.size() / kTaps),
              cv::Mat1f::zeros(tokens.grid.size() * kCellSide)};
  Decoder::LayerInputs unused;
  for (const Decoder& decoder : decoders) {
    Flat(sight.log_depth) +=
        Flat(decoder.Predict(tokens.cells, tokens.grid, unused)) / decoders.size();
  }
  return sight;
}

}  // namespace fathom
