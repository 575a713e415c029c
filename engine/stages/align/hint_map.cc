#include "engine/stages/align/hint_map.h"

#include <algorithm>
#include <cmath>

#include "engine/base/bytes.h"
#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

// A gross outlier hardly ever agrees with the pixel beside it.
enum State : uint8_t { kMissing, kAlone, kConfirmed };
constexpr float kAgreement = 0.04f;

// Returns the pixels whose centres lie in cell `index` of `cells`.
cv::Range PixelsOf(int index, int cells, int pixels) {
  const auto edge = [&](int i) { return cvCeil(1.0 * i * pixels / cells - 0.5); };
  return {edge(index), edge(index + 1)};
}

}  // namespace

HintMap::HintMap(const cv::Mat1f& depth_m) {
  if (depth_m.empty()) return;
  cv::max(depth_m, 1e-30, log_depth_);
  cv::log(log_depth_, log_depth_);
  states_.create(size());
  // No pixel agrees with the border around the map.
  const int width = depth_m.cols;
  const std::vector<float> border(width, INFINITY);
  std::vector<float> padded(width + 2, INFINITY);
  for (int y = 0; y < depth_m.rows; ++y) {
    std::copy_n(log_depth_[y], width, &padded[1]);
    const float* row = &padded[1];
    const float* above = y > 0 ? log_depth_[y - 1] : border.data();
    const float* below = y + 1 < depth_m.rows ? log_depth_[y + 1] : border.data();
    const float* metres = depth_m[y];
    uint8_t* __restrict states = states_[y];
    for (int x = 0; x < width; ++x) {
      const auto agrees = [value = row[x]](float other) -> int {
        return std::abs(value - other) < kAgreement;
      };
      const int confirmed =
          agrees(row[x - 1]) | agrees(row[x + 1]) | agrees(above[x]) | agrees(below[x]);
      states[x] = (metres[x] > 0) << confirmed;
    }
  }
  measured_ = cv::countNonZero(states_);
}

std::vector<Sample> HintMap::SampleCells(Grid grid) const {
  std::vector<Sample> samples;
  for (int cell = 0; cell < grid.cells() && measured_ > 0; ++cell) {
    const cv::Range columns = PixelsOf(grid.Cell(cell).x, grid.width, states_.cols);
    const cv::Range rows = PixelsOf(grid.Cell(cell).y, grid.height, states_.rows);
    if (columns.empty() || rows.empty()) continue;
    cv::Point best((columns.start + columns.end) / 2, (rows.start + rows.end) / 2);
    for (int y = rows.start; y < rows.end && states_(best) != kConfirmed; ++y) {
      const uint8_t* most = std::max_element(states_[y] + columns.start, states_[y] + columns.end);
      if (*most > states_(best)) best = cv::Point(most - states_[y], y);
    }
    if (states_(best) == kMissing) continue;
    samples.push_back(
        {{(best.x + 0.5f) / states_.cols, (best.y + 0.5f) / states_.rows}, log_depth_(best)});
  }
  return samples;
}

void HintMap::DropSpeckles(cv::Mat1b doubtful, cv::Mat1b& good) const {
  constexpr int kPixelsPerSpeckle = 5000;
  constexpr uint8_t kVisited = 1;
  const size_t largest = std::max<size_t>(good.total() / kPixelsPerSpeckle, 4);
  std::vector<cv::Point> surface;
  const std::string_view flags = BytesOf(doubtful.data, doubtful.total());
  for (size_t at = 0; (at = flags.find('\xff', at)) != std::string_view::npos;) {
    const cv::Point seed(at % doubtful.cols, at / doubtful.cols);
    surface = {seed};
    doubtful(seed) = kVisited;
    bool vouched = false;
    for (size_t i = 0; i < surface.size() && !vouched; ++i) {
      for (const cv::Point step : {cv::Point(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
        const cv::Point next = surface[i] + step;
        if (!next.inside({{}, size()}) || good(next) == 0 || doubtful(next) == kVisited ||
            std::abs(log_depth_(next) - log_depth_(surface[i])) >= kAgreement)
          continue;
        vouched |= doubtful(next) == 0 || surface.size() >= largest;
        doubtful(next) = kVisited;
        surface.push_back(next);
      }
    }
    for (const cv::Point pixel : surface) {
      doubtful(pixel) = 0;
      if (!vouched) good(pixel) = 0;
    }
  }
}

int64_t HintMap::Overwrite(const cv::Mat1f& tolerance, cv::Mat1f& log_depth) const {
  cv::Mat1b good = states_ != kMissing;
  const cv::Mat1f allowed = ResizePlane(tolerance, size());
  cv::Mat1b doubtful(size());
  const float* measured = log_depth_[0];
  const float* estimated = log_depth[0];
  const float* limits = allowed[0];
  const uint8_t* present = good[0];
  uint8_t* __restrict flags = doubtful[0];
  for (size_t i = 0, count = good.total(); i < count; ++i)
    flags[i] = present[i] * (std::abs(measured[i] - estimated[i]) > limits[i]);
  DropSpeckles(doubtful, good);
  log_depth_.copyTo(log_depth, good);
  return cv::countNonZero(good);
}

}  // namespace fathom
