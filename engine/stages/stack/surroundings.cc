#include "engine/stages/stack/surroundings.h"

#include <algorithm>
#include <array>

#include "engine/base/grids.h"

namespace fathom {
namespace {

// Gives an area's bounds as inclusive offsets from the patch.
struct Area {
  int left, right, top, bottom;
};

constexpr int kFar = 100;
constexpr std::array<Area, kSurroundings> kAreas = {{{-1, 1, -2, -1},
                                                     {-1, 1, 1, 2},
                                                     {-2, -1, -1, 1},
                                                     {1, 2, -1, 1},
                                                     {-4, 4, -3, 3},
                                                     {-1, 1, -kFar, -1},
                                                     {-1, 1, 1, kFar},
                                                     {-kFar, kFar, -1, 1},
                                                     {-kFar, kFar, -kFar, kFar}}};

}  // namespace

void MeanOverSurroundings(const MatrixRef& patches, Eigen::Ref<Matrix> out) {
  constexpr int kWidth = kPatchGrid.width;
  constexpr int kHeight = kPatchGrid.height;
  const int channels = patches.cols();
  Matrix sums = Matrix::Zero((kWidth + 1) * (kHeight + 1), channels);
  // `sums` is an integral image: the sum over the patches above and to the left of each corner.
  const auto before = [&](int x, int y) { return sums.row(y * (kWidth + 1) + x); };
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      before(x + 1, y + 1) =
          patches.row(y * kWidth + x) + before(x, y + 1) + before(x + 1, y) - before(x, y);
    }
  }
  for (int patch = 0; patch < kPatchGrid.cells(); ++patch) {
    const cv::Point at = kPatchGrid.Cell(patch);
    for (int i = 0; i < kSurroundings; ++i) {
      const int left = std::clamp(at.x + kAreas[i].left, 0, kWidth - 1);
      const int right = std::clamp(at.x + kAreas[i].right, 0, kWidth - 1) + 1;
      const int top = std::clamp(at.y + kAreas[i].top, 0, kHeight - 1);
      const int bottom = std::clamp(at.y + kAreas[i].bottom, 0, kHeight - 1) + 1;
      out.row(patch).segment(i * channels, channels) =
          (before(right, bottom) - before(left, bottom) - before(right, top) + before(left, top)) *
          (1.0f / ((right - left) * (bottom - top)));
    }
  }
}

}  // namespace fathom
