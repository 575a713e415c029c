#include "trainer/ingest/augment.h"

#include <cmath>

#include "engine/base/bytes.h"
#include "engine/base/checksums.h"
#include "engine/base/random.h"
#include "engine/simd/resize.h"
#include "trainer/ingest/holdout.h"

namespace fathom {

namespace {

constexpr float kMaxCropped = 0.35f;

cv::RNG RandomFor(uint32_t seed, int variant, int purpose) {
  return SeededRandom(((uint64_t{seed} << 8) + variant) * 2 + purpose);
}

cv::Mat3b JitterExposure(const cv::Mat3b& image, cv::RNG& random) {
  const double gamma = std::exp(random.uniform(-0.25, 0.25));
  cv::Mat3b table(1, 256);
  for (int channel = 0; channel < 3; ++channel) {
    const double gain = random.uniform(0.92, 1.08);
    for (int level = 0; level < 256; ++level) {
      table(level)[channel] =
          cv::saturate_cast<uint8_t>(255 * gain * std::pow(level / 255.0, gamma));
    }
  }
  cv::Mat3b reexposed;
  cv::LUT(image, table, reexposed);
  return reexposed;
}

cv::Rect Scaled(const cv::Rect2f& window, cv::Size size) {
  return {cv::Point(cvFloor(window.x * size.width), cvFloor(window.y * size.height)),
          cv::Point(std::min(cvCeil(window.br().x * size.width), size.width),
                    std::min(cvCeil(window.br().y * size.height), size.height))};
}

}  // namespace

std::vector<int> AugmentedSample::SamplePatches(int count) const {
  std::vector<int> patches;
  for (int patch = 0; patch < truth.size(); ++patch) {
    if (!std::isnan(truth[patch])) patches.push_back(patch);
  }
  cv::RNG random = RandomFor(pair, variant, 0);
  if (!patches.empty()) cv::randShuffle(patches, 1, &random);
  patches.resize(std::min<size_t>(patches.size(), count));
  return patches;
}

Fusion FuseWithout(const ModelParameters& model, int pair, const Signature& signature,
                   bool as_new) {
  const Index& index = model.index;
  const Holdout holdout =
      HoldoutOf(index, pair, as_new ? StrictestHoldout(index) : HoldoutKind::kPairLeftOut);
  return Fuse(model.coarse_depths,
              ChooseNeighbours(index, Search(index, signature, {holdout}).candidates));
}

// Limits cropping by how much similar images differ in depth, because a crop shifts the depth
// layout within the frame. Where the layout hardly varies, as with a camera fixed to a car, large
// crops would only erase the useful prior on where the road is.
Augmentation AugmentationOf(const ModelParameters& model, int pair) {
  const Fusion fusion =
      FuseWithout(model, pair, model.index.entries[EntryOf(pair)].signature, /*as_new=*/true);
  const auto depth = Flat(fusion.log_depth);
  const float within_frame = (depth - depth.mean()).square().mean();
  const float between_images = Flat(fusion.spread).square().mean();
  return {static_cast<uint32_t>(pair),
          std::min(kMaxCropped, 0.15f * between_images / (within_frame + 1e-6f))};
}

Augmentation StableAugmentationOf(const ModelParameters& model, int pair) {
  constexpr float kStepsPerHalving = 3;
  const float halvings = std::log2(AugmentationOf(model, pair).max_cropped / kMaxCropped);
  return {Crc32c(BytesOf(&model.views.held[pair].grey)),
          kMaxCropped * std::exp2(std::round(halvings * kStepsPerHalving) / kStepsPerHalving)};
}

AugmentedImage Augment(const ModelParameters& model, int pair, const Frame& frame, int variant,
                       Augmentation augmentation, AugmentedSizes sizes) {
  cv::RNG random = RandomFor(augmentation.seed, variant, 1);
  const float margin = variant < 2 ? 0 : random.uniform(0.0f, augmentation.max_cropped);
  const cv::Rect2f window{random.uniform(0.0f, margin), random.uniform(0.0f, margin), 1 - margin,
                          1 - margin};
  const cv::Mat3b& pixels = frame.image.pixels;
  // At the same focal length, a crop looks like a nearer scene, so depth is scaled to match.
  const cv::Mat1f metres = ToMetres(Unpack(model.views.held[pair].depth)) * (1 - margin);
  AugmentedImage augmented{ResizeImage(pixels(Scaled(window, pixels.size())), sizes.image),
                           ResampleMeasured(metres(Scaled(window, metres.size())), sizes.depth)};
  if (variant >= 2) augmented.image = JitterExposure(augmented.image, random);
  if (variant % 2 == 0) return augmented;
  AugmentedImage mirrored;
  cv::flip(augmented.image, mirrored.image, 1);
  cv::flip(augmented.log_depth, mirrored.log_depth, 1);
  return mirrored;
}

AugmentedSample MakeAugmentedSample(const ModelParameters& model, int pair, const Frame& frame,
                                    int variant, Augmentation augmentation) {
  const AugmentedImage augmented = Augment(model, pair, frame, variant, augmentation,
                                           {kFrameGrid.size(), kPatchGrid.size() * 4});
  const Frame framed = MakeFrame({augmented.image});
  return {pair, variant, framed.grey, MeasureCues(framed),
          Flat(PoolMeasured(augmented.log_depth, kPatchGrid.size()))};
}

}  // namespace fathom
