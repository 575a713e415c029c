#include "engine/model/pretrained.h"

#include <algorithm>

#include "engine/simd/resize.h"
#include "engine/stages/align/shape.h"
#include "engine/stages/backbone/weights.h"

namespace fathom {
namespace {

// Between these novelties, the model's own decoder gives way to the general one. docs/methods.md
// says how they were chosen.
constexpr float kStillOwn = 1.1f;
constexpr float kWhollyGeneral = 1.3f;
constexpr float kGeneralCredit = 0.8f;

}  // namespace

Quality Pretrained::Served(Quality asked) const {
  return levels[static_cast<int>(asked)].max_tokens > 0 ? asked : Quality::kMedium;
}

const QualityLevel& Pretrained::LevelOf(Quality asked) const {
  return levels[static_cast<int>(Served(asked))];
}

Grid Pretrained::GridFor(cv::Size image_size, Quality quality) const {
  return TokenGrid(image_size, LevelOf(quality).max_tokens);
}

BackboneOutput Pretrained::Decode(const Tokens& tokens, const Decoder& chosen,
                                  const cv::Mat3b& image) const {
  BackboneOutput output = chosen.empty() ? BackboneOutput() : DecodeMatte(tokens, chosen, image);
  if (!backbone->has_head()) return output;
  // The head gives the shape. The decoder gives the metres, or else a metric head keeps its own.
  const cv::Mat1f inverse_depth = backbone->InverseDepth(tokens);
  if (chosen.empty() && backbone->weights().head.max_depth_m > 0) {
    cv::log(1 / inverse_depth, output.log_depth);
  } else {
    output.log_depth = LogDepthOfShape(inverse_depth, output.log_depth);
  }
  output.matte = {};
  return output;
}

BackboneOutput Pretrained::Run(const cv::Mat3b& pixels, cv::Size size, Quality quality) const {
  const Grid grid = GridFor(size, quality);
  // The decoder reads a smaller copy still, so the large image is read only once.
  const cv::Mat3b image = ResizeImage(pixels, grid.size() * backbone->patch_side());
  const Tokens tokens = backbone->Run(image, grid);
  if (!plain_decoders.empty()) return DecodePlain(tokens, plain_decoders);
  if (general.empty()) return Decode(tokens, decoder, image);
  const QualityLevel& level = LevelOf(quality);
  const RowVector descriptor = DescriptorOf(tokens);
  float novelty = Novelty(level.gaussians, descriptor);
  // A new street is still better served by a model of other streets than by one of rooms.
  if (!level.general_gaussians.empty())
    novelty /= std::max(1.0f, kGeneralCredit * Novelty(level.general_gaussians, descriptor));
  const float share =
      std::clamp((kWhollyGeneral - novelty) / (kWhollyGeneral - kStillOwn), 0.f, 1.f);
  BackboneOutput output = share == 1 ? Decode(tokens, decoder, image)
                                     : Decode(tokens, Interpolate(general, decoder, share), image);
  output.own_share = share;
  return output;
}

}  // namespace fathom
