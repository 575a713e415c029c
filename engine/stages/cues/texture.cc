#include <array>
#include <cmath>

#include "engine/stages/cues/cues.h"
#include "engine/stages/describe/binary_patterns.h"

namespace fathom {
namespace {

constexpr int kPixels = kPatchSide * kPatchSide;
constexpr int kGreyBins = 64;

// Tabulates `of_share`(count / kPixels) for every count that a histogram bin can hold.
template <class Function>
std::array<float, kPixels + 1> Tabulate(Function of_share) {
  std::array<float, kPixels + 1> table{};
  for (int count = 1; count <= kPixels; ++count)
    table[count] = of_share(static_cast<float>(count) / kPixels);
  return table;
}

}  // namespace

Matrix TextureCue(const CueSource& source) {
  static const auto kEntropy = Tabulate([](float share) { return -share * std::log2(share); });
  const cv::Mat1b codes = BinaryPatterns(source.grey);
  Matrix cue(kPatchGrid.cells(), 258);
  for (int patch = 0; patch < cue.rows(); ++patch) {
    const cv::Point corner = kPatchGrid.Cell(patch) * kPatchSide;
    Eigen::Array<int, 1, 256> patterns = Eigen::Array<int, 1, 256>::Zero();
    std::array<int, kGreyBins> greys{};
    int sum = 0;
    int squares = 0;
    for (int y = corner.y; y < corner.y + kPatchSide; ++y) {
      const uint8_t* code = codes[y] + corner.x;
      const uint8_t* grey = source.grey[y] + corner.x;
      for (int x = 0; x < kPatchSide; ++x) ++patterns[code[x]];
      // Half the pixels, in a chequerboard, are enough for the grey-level statistics.
      for (int x = y % 2; x < kPatchSide; x += 2) {
        greys[grey[x] * kGreyBins / 256] += 2;
        sum += 2 * grey[x];
        squares += 2 * grey[x] * grey[x];
      }
    }
    cue.row(patch).head<256>() = (patterns.cast<float>() / kPixels).sqrt();
    const double mean = static_cast<double>(sum) / kPixels;
    cue(patch, 256) =
        std::log1p(static_cast<float>(static_cast<double>(squares) / kPixels - mean * mean));
    cue(patch, 257) = 0;
    for (const int count : greys) cue(patch, 257) += kEntropy[count];
  }
  return cue;
}

}  // namespace fathom
