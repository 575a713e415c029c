#include "trainer/fit/decodings.h"

#include <algorithm>

#include "engine/simd/interpolate.h"
#include "trainer/ingest/augment.h"

namespace fathom {
namespace {

// Marks up to `max_count` of the scored pairs, shared among the data sets. Unseen pairs come first,
// since only they can calibrate.
std::vector<bool> Choose(const TrainingSet& set, const std::vector<bool>& unseen, int max_count) {
  std::vector<bool> chosen(set.pairs.size());
  for (int dataset = 0; dataset < set.folders.size(); ++dataset) {
    int left = std::max<int>(max_count / set.folders.size(), 3 * kMinPairsToStack);
    for (const bool wanted : {true, false}) {
      const std::vector<int> pairs = EvenSampleIf(set.SampleOf(dataset, kMaxScoredPairs), left,
                                                  [&](int pair) { return unseen[pair] == wanted; });
      for (const int pair : pairs) chosen[pair] = true;
      left -= pairs.size();
    }
  }
  return chosen;
}

BackboneOutput DecodeCoarsely(const Pretrained& pretrained, const Tokens& tokens,
                              const Image& image, const Decoder& decoder) {
  const BackboneOutput output = pretrained.Decode(tokens, decoder, image.pixels);
  return {output.descriptor, ResamplePlane(output.log_depth, tokens.grid.size() * kMatteSide),
          output.doubt};
}

}  // namespace

BackboneOutput DecodeCached(const Pretrained& pretrained, TokenCache& tokens, const Image& image,
                            Quality quality, const Decoder& decoder) {
  const Grid grid = pretrained.GridFor(image.size(), quality);
  return DecodeCoarsely(pretrained, tokens.Run(image.pixels, grid).Unpack(), image, decoder);
}

absl::Status DecodeOutOfFold(const TrainingSet& set, const Pretrained& pretrained,
                             const Folds& folds, const ModelParameters* starter, TokenCache& tokens,
                             const Workers& workers, Decodings& decodings) {
  const int count = set.pairs.size();
  const std::array chosen = {Choose(set, decodings.unseen, 800), std::vector(count, true),
                             Choose(set, decodings.unseen, 240)};
  for (std::vector<BackboneOutput>& outputs : decodings.outputs) outputs.resize(count);
  const std::vector<bool> scored =
      Choose(set, decodings.unseen, kMaxScoredPairs * set.folders.size());
  decodings.of_starter.resize(count);
  return workers.Try("Decoding out of fold", count, [&](int pair) -> absl::Status {
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair, kSharpSize));
    const Image& image = frame.image;
    for (int i = 0; i < kQualities.size(); ++i) {
      if (!chosen[i][pair]) continue;
      const Tokens cells =
          tokens.Run(image.pixels, pretrained.GridFor(image.size(), kQualities[i])).Unpack();
      decodings.outputs[i][pair] =
          DecodeCoarsely(pretrained, cells, image, decodings.decoders[folds.of_pair[pair]]);
      if (kQualities[i] != Quality::kMedium || starter == nullptr || !scored[pair]) continue;
      decodings.of_starter[pair] =
          DecodeCoarsely(pretrained, cells, image, starter->pretrained.decoder);
    }
    return absl::OkStatus();
  });
}

}  // namespace fathom
