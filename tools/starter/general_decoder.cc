#include "tools/starter/general_decoder.h"

#include "engine/dataset/pair.h"
#include "engine/simd/resize.h"
#include "trainer/fit/fit_accurate.h"
#include "trainer/fit/targets.h"
#include "trainer/optimise/fit_decoder.h"

namespace fathom {
namespace {

constexpr int kDrawsPerSample = 11;
constexpr float kScaleInvariance = 0.6f;

}  // namespace

absl::StatusOr<Decoder> FitGeneralDecoder(const Backbone& backbone, const fs::path& views,
                                          const Workers& workers) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(views));
  std::vector<TokenSample> samples(dataset.pairs.size());
  RETURN_IF_ERROR(workers.Try("Running the backbone", samples.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair view, ReadPair(dataset.pairs[i], std::nullopt));
    const cv::Mat3b& image = view.frame.image.pixels;
    const Grid grid = TokenGrid(image.size(), kQualityTokens[i % kQualityTokens.size()]);
    const cv::Size size = grid.size() * kMatteSide;
    samples[i] = {PackedTokens(backbone.Run(image, grid)), ResizeImage(image, size),
                  ExactTarget(ResampleMeasured(view.depth_m, size))};
    samples[i].target.scale_invariance = kScaleInvariance;
    return absl::OkStatus();
  }));
  std::vector<const TokenSample*> all(samples.size());
  std::ranges::transform(samples, all.begin(), [](const TokenSample& sample) { return &sample; });
  const int draws = kDrawsPerSample * samples.size();
  return FitDecoder(all, {},
                    {.draws = draws, .peak_rate = kDecoderRate, .threads = workers.threads});
}

}  // namespace fathom
