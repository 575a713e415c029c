#include "engine/stages/describe/descriptors.h"

namespace fathom {

Description Describe(const cv::Mat1b& frame_grey) {
  const Pyramid pyramid(frame_grey);
  Description description;
  for (int i = 0; i < kOwnDescriptors; ++i) {
    const Matrix tiles = kDescriptors[i].describe(pyramid);
    const Eigen::Map<const Eigen::Array<float, 1, Eigen::Dynamic>> values(tiles.data(),
                                                                          tiles.size());
    // The square root keeps a few strong bins from deciding the correlation.
    description[i] = values.sign() * values.abs().sqrt();
  }
  return description;
}

}  // namespace fathom
