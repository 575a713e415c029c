#include "engine/stages/backbone/dpt.h"

#include <algorithm>
#include <cmath>

namespace fathom {
namespace {

using Line = Convolution::Line;

// A level's filters are kept in this order, and the last level has only the first three.
constexpr std::array kFilters = {kNarrow, kFuseFirst, kFuseSecond, kSkipFirst, kSkipSecond};

struct FeatureMap {
  cv::Size size;
  Matrix pixels;  // Each pixel has a row.

  auto line(int y) { return pixels.middleRows(y * size.width, size.width); }
  auto line(int y) const { return pixels.middleRows(y * size.width, size.width); }
};

FeatureMap Blank(cv::Size size, int channels) { return {size, Matrix(size.area(), channels)}; }

// Applies a transposed convolution whose stride is its side.
FeatureMap Enlarge(const Layer& layer, const FeatureMap& in, int side) {
  const Matrix blocks = layer.Apply(in.pixels, false);
  FeatureMap out = Blank(in.size * side, in.pixels.cols());
  const int run = side * in.pixels.cols();
  for (int y = 0; y < out.size.height; ++y) {
    Line(out.line(y).data(), in.size.width, run) =
        blocks.block(y / side * in.size.width, y % side * run, in.size.width, run);
  }
  return out;
}

// Applies a 3x3 filter with a stride of 2.
FeatureMap Halve(const Layer& layer, const FeatureMap& in) {
  const Grid grid{(in.size.width + 1) / 2, (in.size.height + 1) / 2};
  const int channels = in.pixels.cols();
  Matrix windows = Matrix::Zero(grid.cells(), 9 * channels);
  for (int cell = 0; cell < grid.cells(); ++cell) {
    for (int i = 0; i < 9; ++i) {
      const cv::Point from = 2 * grid.Cell(cell) + cv::Point(i % 3 - 1, i / 3 - 1);
      if (cv::Rect({}, in.size).contains(from))
        windows.row(cell).segment(i * channels, channels) = in.line(from.y).row(from.x);
    }
  }
  return {grid.size(), layer.Apply(windows, false)};
}

FeatureMap Reassemble(const DptWeights::Level& level, const Tokens& tokens, int tap) {
  const int width = tokens.cells.cols() / kTaps;
  FeatureMap map{tokens.grid.size(),
                 level[kProject].Apply(tokens.cells.middleCols(tap * width, width), false)};
  if (tap == kTaps - 1) return Halve(level[kResize], map);
  if (kLevelSides[tap] > 1) return Enlarge(level[kResize], map, kLevelSides[tap]);
  return map;
}

// Adds second(max(first(max(map, 0)), 0)) to `map`.
void AddResidual(const Convolution& first, const Convolution& second, FeatureMap& map) {
  FeatureMap hidden = Blank(map.size, map.pixels.cols());
  first.Run(
      map.size, [&](int y, Line line) { line = map.line(y).cwiseMax(0); },
      [&](int y, const Line& line) { hidden.line(y) = line.cwiseMax(0); });
  second.Run(
      map.size, [&](int y, Line line) { line = hidden.line(y); },
      [&](int y, const Line& line) { map.line(y) += line; });
}

// Locates pixel `index` of `to` among `from` pixels, when the corner pixels' centres coincide.
struct Between {
  Between(int index, int from, int to)
      : share(static_cast<float>(index) * (from - 1) / std::max(to - 1, 1)),
        low(std::min<int>(share, from - 1)),
        high(std::min(low + 1, from - 1)) {
    share -= low;
  }

  float share;
  int low;
  int high;
};

// Writes line `y` of `map` resized bilinearly to `size`.
void ResizeLine(const FeatureMap& map, cv::Size size, int y, Line out) {
  const Between lines(y, map.size.height, size.height);
  const Matrix line = map.line(lines.low) * (1 - lines.share) + map.line(lines.high) * lines.share;
  for (int x = 0; x < size.width; ++x) {
    const Between pixels(x, map.size.width, size.width);
    out.row(x) = line.row(pixels.low) * (1 - pixels.share) + line.row(pixels.high) * pixels.share;
  }
}

void AddResized(const FeatureMap& coarse, FeatureMap& map) {
  Matrix line(map.size.width, map.pixels.cols());
  for (int y = 0; y < map.size.height; ++y) {
    ResizeLine(coarse, map.size, y, {line.data(), line.rows(), line.cols()});
    map.line(y) += line;
  }
}

// A relative head ends in a ReLU, and a metric head in a sigmoid that scales its range.
float InverseOf(float output, float max_depth_m) {
  constexpr float kLargest = 1e9f;
  const float inverse = max_depth_m > 0 ? (1 + std::exp(-output)) / max_depth_m : output;
  return inverse > 0 ? std::min(inverse, kLargest) : 0;
}

}  // namespace

DptHead::DptHead(const DptWeights& weights)
    : weights_(weights),
      halve_channels_(weights.output[0].weights, weights.output[0].bias),
      at_full_size_(weights.output[1].weights, weights.output[1].bias) {
  for (int tap = 0; tap < kTaps; ++tap) {
    for (const LevelLayer which : kFilters) {
      if (tap == kTaps - 1 && which == kSkipFirst) break;
      const Layer& layer = weights.levels[tap][which];
      levels_[tap].emplace_back(layer.weights, layer.bias);
    }
  }
}

cv::Mat1f DptHead::InverseDepth(const Tokens& tokens, int patch_side) const {
  FeatureMap fused;
  for (int tap = kTaps - 1; tap >= 0; --tap) {
    const DptWeights::Level& level = weights_.levels[tap];
    const auto filter = [&](LevelLayer which) -> const Convolution& {
      return levels_[tap][std::ranges::find(kFilters, which) - kFilters.begin()];
    };
    const FeatureMap wide = Reassemble(level, tokens, tap);
    FeatureMap map = Blank(wide.size, level[kNarrow].bias.size());
    filter(kNarrow).Run(
        map.size, [&](int y, Line line) { line = wide.line(y); },
        [&](int y, const Line& line) { map.line(y) = line; });
    if (tap < kTaps - 1) {
      AddResidual(filter(kSkipFirst), filter(kSkipSecond), map);
      AddResized(fused, map);
    }
    AddResidual(filter(kFuseFirst), filter(kFuseSecond), map);
    // DPT enlarges first. A 1x1 filter commutes with that, and here has a quarter of the pixels.
    fused = {map.size, level[kHandOn].Apply(map.pixels, false)};
  }

  FeatureMap fine = Blank(fused.size * 2, weights_.output[0].bias.size());
  halve_channels_.Run(
      fine.size, [&](int y, const Line& line) { ResizeLine(fused, fine.size, y, line); },
      [&](int y, const Line& line) { fine.line(y) = line; });
  cv::Mat1f inverse(tokens.grid.size() * patch_side);
  const RowVector last = weights_.output[2].weights.transpose();
  at_full_size_.Run(
      inverse.size(), [&](int y, const Line& line) { ResizeLine(fine, inverse.size(), y, line); },
      [&](int y, const Line& line) {
        for (int x = 0; x < inverse.cols; ++x) {
          const float output = line.row(x).cwiseMax(0).dot(last) + weights_.output[2].bias[0];
          inverse(y, x) = InverseOf(output, weights_.max_depth_m);
        }
      });
  return inverse;
}

}  // namespace fathom
