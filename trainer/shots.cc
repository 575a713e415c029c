#include "trainer/shots.h"

#include <cmath>

#include "engine/simd/resize.h"

namespace fathom {

namespace {

cv::RNG RandomFor(int pair, int variant, int purpose) {
  cv::RNG random((((int64_t{pair} << 8) + variant) * 2 + purpose + 1) * 0x9E3779B97F4A7C15);
  random.next();
  return random;
}

cv::Mat3b Reexposed(const cv::Mat3b& image, cv::RNG& random) {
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

std::vector<int> Shot::SamplePatches(int count) const {
  std::vector<int> patches;
  for (int patch = 0; patch < truth.size(); ++patch) {
    if (!std::isnan(truth[patch])) patches.push_back(patch);
  }
  cv::RNG random = RandomFor(pair, variant, 0);
  if (!patches.empty()) cv::randShuffle(patches, 1, &random);
  patches.resize(std::min<size_t>(patches.size(), count));
  return patches;
}

Shot MakeShot(const Model& model, int pair, const Frame& frame, int variant, float most_cropped) {
  Frame varied = frame;

  cv::Mat1f log_depth = Unpack(model.views[pair].depth);
  if (variant >= 2) {
    cv::RNG random = RandomFor(pair, variant, 1);
    const float margin = random.uniform(0.0f, most_cropped);
    const cv::Rect2f window{random.uniform(0.0f, margin), random.uniform(0.0f, margin), 1 - margin,
                            1 - margin};

    const cv::Mat3b& pixels = frame.image.pixels;
    varied = MakeFrame(
        {Reexposed(ResizeImage(pixels(Scaled(window, pixels.size())), kFrameGrid.size()), random)});
    // Through the same lens, the scene would look like this if it were nearer.
    const cv::Mat1f metres = ToMetres(log_depth) * (1 - margin);
    log_depth = ResampleMeasured(metres(Scaled(window, metres.size())), kPatchGrid.size() * 4);
  }
  cv::Mat1f truth = PoolMeasured(log_depth, kPatchGrid.size());
  if (variant % 2 == 1) {
    varied = Mirror(varied);

    cv::flip(truth, truth, 1);
  }
  return {pair, variant, Embed(model.embedding, Describe(varied.grey)), MeasureCues(varied),
          Flat(truth)};
}

}  // namespace fathom
