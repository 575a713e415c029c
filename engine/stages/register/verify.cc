#include "engine/stages/register/verify.h"

#include <algorithm>
#include <cmath>

#include "engine/simd/filter.h"

namespace fathom {

cv::Mat1f Texture(const cv::Mat1b& grey) {
  constexpr float kFaintContrast = 0.05f;
  // The border is ignored, since borders and captions match in any two images from one camera.
  constexpr int kBorder = 4;
  cv::Mat1f logarithm;
  grey.convertTo(logarithm, CV_32F, 1, 16);
  cv::log(logarithm, logarithm);
  const cv::Mat1f band = Blur(logarithm, 0.9f) - Blur(logarithm, 2.2f);
  Flat(band) *= (Flat(band).square() + kFaintContrast * kFaintContrast).rsqrt();
  const cv::Rect inner(kBorder, kBorder, grey.cols - 2 * kBorder, grey.rows - 2 * kBorder);
  cv::Mat1f texture(grey.size(), 0);
  band(inner).copyTo(texture(inner));
  return texture;
}

Agreement Compare(const cv::Mat1f& query_texture, const cv::Mat1f& stored_texture,
                  const Warp& warp) {
  constexpr float kFlatEnergy = 0.04f;
  constexpr float kWindowSigma = 2.5f;
  cv::Mat1f warped(kViewGrid.size());
  std::transform(warp.source[0], warp.source[0] + kViewGrid.cells(), warped[0],
                 [&](int source) { return stored_texture[0][source]; });
  const Eigen::ArrayXf covered = (!Flat(warp.log_depth).isNaN()).cast<float>();
  const Eigen::ArrayXf query = Flat(query_texture) * covered;
  const Eigen::ArrayXf stored = Flat(warped) * covered;

  const cv::Mat1f product(warped.size());
  const cv::Mat1f energy(warped.size());
  Flat(product) = query * stored;
  Flat(energy) = query.square() + stored.square();
  Agreement agreement{.coverage = covered.mean(),
                      .correlation = Flat(product).sum() /
                                     std::sqrt(query.square().sum() * stored.square().sum() + 1),
                      .local = Blur(product, kWindowSigma)};
  Flat(agreement.local) = covered * ((2 * Flat(agreement.local) + kFlatEnergy) /
                                     (Flat(Blur(energy, kWindowSigma)) + kFlatEnergy))
                                        .max(0.0f);
  return agreement;
}

}  // namespace fathom
