#include "engine/stages/backbone/output.h"

namespace fathom {

RowVector DescriptorOf(const Tokens& tokens) {
  return tokens.whole.tail(tokens.whole.size() / kTaps);
}

BackboneOutput DecodeMatte(const Tokens& tokens, const Decoder& decoder, const cv::Mat3b& image) {
  const Matrix outputs = decoder.Run(tokens.cells, tokens.grid);
  const LocalContrast contrast(image, tokens.grid);
  const Matte matte = MatteOf(outputs, tokens.grid, contrast);
  const cv::Mat1f doubt = FieldOf(outputs, tokens.grid, kDoubt);
  Flat(doubt) = Flat(doubt).min(0.0f).exp();
  return {DescriptorOf(tokens), Draw(matte, contrast.colours), doubt, matte};
}

BackboneOutput DecodePlain(const Tokens& tokens, std::span<const Decoder> decoders) {
  BackboneOutput output{DescriptorOf(tokens), cv::Mat1f::zeros(tokens.grid.size() * kCellSide)};
  Eigen::ArrayXf squares = Flat(output.log_depth);
  for (const Decoder& decoder : decoders) {
    const cv::Mat1f log_depth = PixelShuffle(decoder.Run(tokens.cells, tokens.grid), tokens.grid);
    Flat(output.log_depth) += Flat(log_depth) / decoders.size();
    squares += (Flat(log_depth) - Flat(log_depth).mean()).square() / decoders.size();
  }
  if (decoders.size() == 1) return output;
  const Eigen::ArrayXf shape = Flat(output.log_depth) - Flat(output.log_depth).mean();
  output.doubt.create(output.log_depth.size());
  Flat(output.doubt) = (squares - shape.square()).max(0.0f).sqrt();
  return output;
}

}  // namespace fathom
