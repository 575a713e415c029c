#include "engine/stages/changes/detector.h"

#include <opencv2/imgproc.hpp>

#include "engine/io/tensors/reader.h"
#include "engine/simd/filter.h"

namespace fathom {
namespace {

// A region is accepted if its log odds sum to at least this, so a small object must be distinct.
constexpr float kMinRegionOdds = 40;
// The threshold is above 0 because missing an obstacle is worse than keeping one that has gone.
constexpr float kMinRemovedOdds = 0.5f;

cv::Mat1f LogOdds(const Decoder& decoder, const Comparison& comparison, float sigma) {
  return Blur(PixelShuffle(decoder.Run(comparison.tokens, kChangeTokens), kChangeTokens), sigma);
}

}  // namespace

absl::StatusOr<ChangeDetector> ParseChangeDetector(std::string_view safetensors) {
  ByteSource file(safetensors);
  ASSIGN_OR_RETURN(TensorTable table, ReadSafetensorsTable(file));
  TensorReader reader(file, std::move(table));
  ChangeDetector detector;
  detector.Visit(reader);
  RETURN_IF_ERROR(reader.Finish().status());
  constexpr DecoderShape kShape = PlainDecoder(kChangeInputs);
  if (!detector.changed.Has(kShape) || !detector.removed.Has(kShape))
    return absl::DataLossError("the change detector has inconsistent sizes");
  return detector;
}

SceneChanges DetectChanges(const ChangeDetector& detector, const Comparison& comparison) {
  const cv::Mat1f odds = LogOdds(detector.changed, comparison, 0.7f);
  if (Flat(odds).max(0.0f).sum() < kMinRegionOdds) return {};
  cv::Mat1i regions;
  std::vector<float> region_odds(cv::connectedComponents(odds > 0, regions));
  for (int cell = 0; cell < kChangeGrid.cells(); ++cell)
    region_odds[regions[0][cell]] += odds[0][cell];
  cv::Mat1b changed(kChangeGrid.size());
  std::transform(regions[0], regions[0] + kChangeGrid.cells(), changed[0],
                 [&](int region) { return region_odds[region] >= kMinRegionOdds ? 255 : 0; });
  if (!cv::hasNonZero(changed)) return {};
  const cv::Mat1b removed = LogOdds(detector.removed, comparison, 1.5f) > kMinRemovedOdds;
  return {changed & ~removed, changed & removed};
}

}  // namespace fathom
