#include "engine/stages/backbone/weights.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include <absl/strings/str_cat.h>

#include "engine/stages/backbone/backbone.h"

namespace fathom {

bool AreTaps(std::span<const int32_t> taps, int blocks) {
  return taps.size() == kTaps && taps.front() >= 0 && taps.back() < blocks &&
         std::ranges::adjacent_find(taps, std::greater_equal()) == taps.end();
}

std::vector<int32_t> EvenTaps(int blocks) {
  std::vector<int32_t> taps(kTaps);
  for (int tap = 0; tap < kTaps; ++tap) taps[tap] = (tap + 1) * blocks / kTaps - 1;
  return taps;
}

std::string BackboneIdentity(std::string_view source_sha256, std::string_view adapters_sha256) {
  return absl::StrCat(source_sha256, adapters_sha256.empty() ? "" : "+", adapters_sha256);
}

std::string BackboneWeights::identity() const {
  return BackboneIdentity(source(), {adapters_sha256.data(), adapters_sha256.size()});
}

int BackboneWeights::TappedBlock(int tap) const {
  return taps.empty() ? static_cast<int>(blocks.size()) - kTaps + tap : taps[tap];
}

bool BackboneWeights::Consistent() const {
  const auto has_shape = [&](const ByteLayer& layer, int outputs, int inputs) {
    return layer.weights.rows() == outputs * width() && layer.weights.cols() == inputs * width() &&
           layer.scales.size() == outputs * width() && layer.bias.size() == outputs * width() &&
           layer.scales.allFinite() && layer.bias.allFinite() && layer.floats.allFinite() &&
           (layer.floats.size() == 0 || (layer.floats.rows() == layer.weights.rows() &&
                                         layer.floats.cols() == layer.weights.cols()));
  };
  return HasConsistentEmbeddings() && (head.levels.empty() || head.Consistent(width())) &&
         blocks.size() >= kTaps && (taps.empty() || AreTaps(taps, blocks.size())) &&
         std::ranges::all_of(blocks, [&](const auto& block) {
           return has_shape(block[kQueryKeyValue], 3, 1) &&
                  has_shape(block[kAttentionOutput], 1, 1) && has_shape(block[kMlpUp], 4, 1) &&
                  has_shape(block[kMlpDown], 1, 4);
         });
}

bool BackboneWeights::HasConsistentEmbeddings() const {
  const int side = std::lround(std::sqrt(positions.rows()));
  return width() >= kMinWidth && width() % kHeadWidth == 0 && patch_side() > 0 &&
         embedding.rows() == 3 * patch_side() * patch_side() && class_token.size() == width() &&
         positions.cols() == width() && side > 0 && side * side == positions.rows() &&
         embedding.allFinite() && class_token.allFinite() && positions.allFinite();
}

}  // namespace fathom
