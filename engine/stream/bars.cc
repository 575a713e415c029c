#include "engine/stream/bars.h"

#include <algorithm>
#include <array>

#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

constexpr int kBrightestBlack = 24;  // Compression and old transfers lift black this far.
constexpr int kThinnestBar = 3;
constexpr int kSamples = 128;  // Along a line.

// The rows or the columns of an image, counted inwards from one of its sides.
struct Side {
  const cv::Mat3b& image;
  bool rows;
  bool from_end;

  int lines() const { return rows ? image.rows : image.cols; }

  float LitShare(int index) const {
    const int line = from_end ? lines() - 1 - index : index;
    const int64_t length = rows ? image.cols : image.rows;
    int lit = 0;
    for (int i = 0; i < kSamples; ++i) {
      const int along = (2 * i + 1) * length / (2 * kSamples);
      const cv::Vec3b& pixel = rows ? image(line, along) : image(along, line);
      lit += std::max({pixel[0], pixel[1], pixel[2]}) > kBrightestBlack;
    }
    return static_cast<float>(lit) / kSamples;
  }

  // 0 if they would leave too little picture.
  int BlackLines() const {
    for (int count = 0; count < lines() * 2 / 5; ++count) {
      if (LitShare(count) > 0.02f) return count >= kThinnestBar ? count : 0;
    }
    return 0;
  }

  // A bar ends along a straight edge, which a dark scene lacks.
  bool EndsSharply(int count) const {
    return count > 0 && LitShare(std::min(count + 1, lines() - 1)) > 0.5f;
  }

  bool CouldBeBar(int count) const {
    if (count == 0) return true;
    constexpr int kLooks = 8;
    float lit = 0;
    for (int i = 0; i < kLooks; ++i) lit += LitShare(i * count / kLooks) / kLooks;
    return lit < 0.2f && LitShare(std::max(count - 3, 0)) < 0.3f;
  }
};

cv::Range FindSpan(const cv::Mat3b& image, bool rows, cv::Range before) {
  const std::array<Side, 2> sides = {{{image, rows, false}, {image, rows, true}}};
  const int lines = sides[0].lines();
  if (before.size() < lines && sides[0].CouldBeBar(before.start) &&
      sides[1].CouldBeBar(lines - before.end)) {
    return before;
  }
  const std::array black = {sides[0].BlackLines(), sides[1].BlackLines()};
  const bool alike = std::abs(black[0] - black[1]) <= 2;
  std::array bars = {0, 0};
  for (const int i : {0, 1}) {
    if (alike || sides[i].EndsSharply(black[i])) bars[i] = black[i];
  }
  for (const int i : {0, 1}) {
    if (bars[i] == 0 && sides[i].CouldBeBar(bars[1 - i])) bars[i] = bars[1 - i];
  }
  return {bars[0], lines - bars[1]};
}

}  // namespace

cv::Rect FindPicture(const cv::Mat3b& image) { return FollowPicture(image, {{}, image.size()}); }

cv::Rect FollowPicture(const cv::Mat3b& image, cv::Rect before) {
  const cv::Range down =
      FindSpan(image.colRange(before.x, before.br().x), /*rows=*/true, {before.y, before.br().y});
  const cv::Range across =
      FindSpan(image.rowRange(down), /*rows=*/false, {before.x, before.br().x});
  return {across.start, down.start, across.size(), down.size()};
}

cv::Mat1f WithBars(const cv::Mat1f& plane, cv::Rect picture, cv::Size size, float value) {
  if (picture.size() == size || plane.empty()) return plane;
  const cv::Mat1f whole(size, value);
  cv::Mat1f inside = whole(picture);
  ResizePlaneInto(plane, inside);
  return whole;
}

}  // namespace fathom
