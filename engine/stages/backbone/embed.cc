#include "engine/stages/backbone/embed.h"

#include <algorithm>
#include <cmath>

#include "engine/base/team.h"
#include "engine/simd/resize.h"

namespace fathom {
namespace {

// Evaluates Keys's cubic kernel, with the parameter that the position embeddings were trained with.
float Cubic(float distance) {
  constexpr float kSlope = -0.75f;
  const float d = std::abs(distance);
  return d <= 1 ? ((kSlope + 2) * d - (kSlope + 3)) * d * d + 1
                : kSlope * (((d - 5) * d + 8) * d - 4);
}

// Returns the matrix that resamples `from` values to `to` values.
Matrix Bicubic(int from, int to) {
  Matrix shares = Matrix::Zero(to, from);
  for (int i = 0; i < to; ++i) {
    const float centre = (i + 0.5f) * from / to - 0.5f;
    for (int source = cvFloor(centre) - 1; source <= cvFloor(centre) + 2; ++source) {
      shares(i, std::clamp(source, 0, from - 1)) += Cubic(centre - source);
    }
  }
  return shares;
}

}  // namespace

Matrix PositionsOn(const BackboneWeights& weights, Grid grid) {
  const Matrix& square = weights.positions;
  const int side = std::lround(std::sqrt(square.rows()));
  const int width = square.cols();
  const Matrix lines = Multiply(Bicubic(side, grid.height),
                                Eigen::Map<const Matrix>(square.data(), side, side * width));
  const Matrix across = Bicubic(side, grid.width);
  Matrix cells(grid.cells(), width);
  for (int y = 0; y < grid.height; ++y) {
    MultiplyInto(across, Eigen::Map<const Matrix>(lines.row(y).data(), side, width),
                 cells.middleRows(y * grid.width, grid.width));
  }
  return cells;
}

Matrix EmbedImage(const BackboneWeights& weights, const cv::Mat3b& image, Grid grid,
                  const Matrix& positions) {
  const int side = weights.patch_side();
  const int line = 3 * side;
  const cv::Mat3b resized = ResizeImage(image, grid.size() * side);
  Matrix tokens(grid.cells() + 1, weights.width());
  SpreadRuns(grid.cells(), kProductRowStep, [&](int first, int count) {
    Matrix pixels(count, side * line);
    for (int i = 0; i < count; ++i) {
      const cv::Point corner = grid.Cell(first + i) * side;
      for (int y = 0; y < side; ++y)
        std::copy_n(resized.ptr(corner.y + y, corner.x), line, &pixels(i, y * line));
    }
    MultiplyInto(pixels, weights.embedding, tokens.middleRows(first, count));
    tokens.middleRows(first, count) += positions.middleRows(first, count);
  });
  tokens.row(grid.cells()) = weights.class_token;
  return tokens;
}

}  // namespace fathom
