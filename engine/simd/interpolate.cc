#include "engine/simd/interpolate.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "engine/base/team.h"
#include "engine/simd/filter.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/interpolate.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// An output pixel lies the fraction `share` of the way from source pixel `before` to the next.
struct Between {
  int before;
  float share;
};

Between Locate(int index, int from, int to) {
  const double position = std::clamp((index + 0.5) * from / to - 0.5, 0.0, from - 1.0);
  const int before = position;
  return {before, static_cast<float>(position - before)};
}

class RowResizer {
 public:
  RowResizer(int from, int to) : from_(from), enlarging_(to >= from), source_(from + kLanes + 1) {
    for (int x = 0; x < hwy::RoundUpTo(to, kLanes); ++x) {
      const Between between = Locate(x, from, to);
      befores_.push_back(between.before);
      shares_.push_back(between.share);
    }
  }

  void Resize(const float* row, std::vector<float>& out) {
    std::copy_n(row, from_, source_.begin());
    out.resize(shares_.size());
    for (size_t x = 0; x < shares_.size(); x += kLanes) {
      const float* first = &source_[befores_[x]];
      const Ints offsets = hn::LoadU(kI, &befores_[x]) - hn::Set(kI, befores_[x]);
      // When enlarging, a vector's sources lie within one vector, and a shuffle beats a gather.
      const auto fetch = [&](const float* base) HWY_ATTR {
        return enlarging_ ? hn::TableLookupLanes(Load(base), hn::IndicesFromVec(kF, offsets))
                          : hn::GatherIndex(kF, base, offsets);
      };
      Store(Lerp(fetch(first), fetch(first + 1), Load(&shares_[x])), &out[x]);
    }
  }

 private:
  int from_;
  bool enlarging_;
  std::vector<float> source_;
  std::vector<int32_t> befores_;
  std::vector<float> shares_;
};

void Interpolate(const cv::Mat1f& plane, cv::Size size, int first_row, cv::Mat1f& out) {
  RowResizer resizer(plane.cols, size.width);
  std::array<std::vector<float>, 2> rows;  // Caches one even and one odd resized source row.
  std::array held = {-1, -1};
  const auto row = [&](int y) {
    y = std::min(y, plane.rows - 1);
    if (std::exchange(held[y % 2], y) != y) resizer.Resize(plane[y], rows[y % 2]);
    return rows[y % 2].data();
  };
  const int width = out.cols;
  for (int y = 0; y < out.rows; ++y) {
    const Between between = Locate(first_row + y, plane.rows, size.height);
    const float* above = row(between.before);
    const float* below = row(between.before + 1);
    float* to = out[y];
    for (int x = 0; x < width; x += kLanes) {
      const Floats value = Lerp(Load(above + x), Load(below + x), All(between.share));
      x + kLanes <= width ? Store(value, to + x) : hn::StoreN(value, kF, to + x, width - x);
    }
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void ResizePlaneInto(const cv::Mat1f& plane, cv::Mat1f& out) {
  SpreadRows(out.size(), [&](cv::Range rows) {
    cv::Mat1f run = out.rowRange(rows);
    if (plane.size() == out.size()) {
      plane.rowRange(rows).copyTo(run);
    } else {
      ResizeRowsInto(plane, out.size(), rows.start, run);
    }
  });
}

void ResizeRowsInto(const cv::Mat1f& plane, cv::Size size, int first_row, cv::Mat1f& out) {
  FATHOM_DISPATCH(Interpolate, plane, size, first_row, out);
}

void AddToRows(const cv::Mat1f& column, cv::Mat1f& plane) {
  const cv::Mat1f stretched = ResizePlane(column, {1, plane.rows});
  for (int y = 0; y < plane.rows; ++y) {
    std::for_each_n(plane[y], plane.cols, [term = stretched(y)](float& value) { value += term; });
  }
}

cv::Mat1f ResamplePlane(const cv::Mat1f& plane, cv::Size size) {
  if (plane.size() == size) return plane;
  const bool divides = plane.cols % size.width == 0 && plane.rows % size.height == 0;
  return divides ? PoolCells(plane, size) : ResizePlane(plane, size);
}

cv::Mat1f ResizePlane(const cv::Mat1f& plane, cv::Size size) {
  cv::Mat1f resized(size);
  ResizePlaneInto(plane, resized);
  return resized;
}

}  // namespace fathom
#endif
