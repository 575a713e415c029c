// The parameters that `accurate` needs beyond those of `fast`, apart from its combiner.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/model/method.h"
#include "engine/stages/backbone/output.h"
#include "engine/stages/judge/familiarity.h"
#include "engine/stages/retrieve/index.h"

namespace fathom {

inline constexpr std::array kQualities = {Quality::kLow, Quality::kMedium, Quality::kHigh};

// Holds what differs from one Quality to the next.
struct QualityLevel {
  int32_t max_tokens = 0;                          // This is 0 if the model lacks the quality.
  std::vector<FeatureGaussian> gaussians;          // These model the backbone's descriptor.
  std::vector<FeatureGaussian> general_gaussians;  // These are the starter's.
};

struct Pretrained {
  std::shared_ptr<const Backbone> backbone;  // Null if the model has none.
  // This is empty in format 1, and where a backbone's own head serves without any training.
  Decoder decoder;
  // `decoder` was fine-tuned from this one, which still serves images unlike the model's own data.
  // It is empty if training started from nothing.
  Decoder general;
  TransferParameters retrieval;  // These also weight the backbone's descriptor.
  // The defaults are those of format 1, which has one grid.
  std::array<QualityLevel, kQualityNames.size()> levels{{{}, {447}, {}}};

  // Only format 1 has these. FollowOutlines() takes the strength, from 0 to 1.
  std::vector<Decoder> plain_decoders;
  float edge_strength = 1;

  bool trained() const { return !decoder.empty() || !plain_decoders.empty(); }

  // Returns `asked` if the model has that quality, and otherwise kMedium.
  Quality Served(Quality asked) const;
  const QualityLevel& LevelOf(Quality asked) const;
  Grid GridFor(cv::Size image_size, Quality quality) const;

  // Decodes the tokens of `image` with `chosen`, and with the backbone's head if it has one.
  BackboneOutput Decode(const Tokens& tokens, const Decoder& chosen, const cv::Mat3b& image) const;
  // `size` is the image's full size, of which `pixels` may be a reduction.
  BackboneOutput Run(const cv::Mat3b& pixels, cv::Size size, Quality quality) const;
};

}  // namespace fathom
