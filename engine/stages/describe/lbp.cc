// Histograms of uniform local binary patterns (Ojala et al.).
#include <array>

#include "engine/stages/describe/binary_patterns.h"
#include "engine/stages/describe/descriptors.h"

namespace fathom {

Matrix DescribeLbp(const Pyramid& pyramid) {
  const cv::Size tiles(4, 6);
  const cv::Mat1b codes = BinaryPatterns(pyramid.bytes);
  const cv::Size tile(codes.cols / tiles.width, codes.rows / tiles.height);
  Matrix histograms = Matrix::Zero(tiles.area(), kUniformBins);
  for (int index = 0; index < tiles.area(); ++index) {
    const cv::Point corner(index % tiles.width * tile.width, index / tiles.width * tile.height);
    std::array<int, 256> counts{};
    for (int y = 0; y < tile.height; ++y) {
      const uint8_t* row = codes[corner.y + y] + corner.x;
      for (int x = 0; x < tile.width; ++x) ++counts[row[x]];
    }
    for (int code = 0; code < 256; ++code) histograms(index, kUniformBin[code]) += counts[code];
  }
  return histograms / tile.area();
}

}  // namespace fathom
