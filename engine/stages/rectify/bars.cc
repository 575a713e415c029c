#include "engine/stages/rectify/bars.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace fathom {
namespace {

constexpr int kSamples = 128;       // Pixels sampled along each line.
constexpr int kMaxBlack = 24;       // Compression and old transfers can lift black this far.
constexpr int kMinSky = 200;        // A lone band this bright at the top may be sky.
constexpr int kMaxColourNoise = 2;  // Only black bars come from sources with grain.
constexpr int kMinBlackLines = 3;
constexpr float kMinColourShare = 0.03f;   // Depth cameras leave a white border of up to 2%.
constexpr float kMinPictureShare = 0.15f;  // The minimum fraction of the width and of the height.
constexpr int kRingingLines = 16;          // In a JPEG, an edge causes ringing across its block.

using Line = std::array<int, kSamples>;

int Brightness(const cv::Vec3b& colour) { return std::max({colour[0], colour[1], colour[2]}); }

int Ranked(Line values, int rank) {
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
}

// Views the rows or columns of an image, counted inwards from one side. The outermost line gives
// the colour of any bar, and a pixel is called lit if it differs from that colour.
class Side {
 public:
  Side(const cv::Mat3b& image, bool rows, bool from_end)
      : image_(image), rows_(rows), from_end_(from_end) {
    for (int channel = 0; channel < 3; ++channel) {
      Line values;
      for (int i = 0; i < kSamples; ++i) values[i] = Pixel(0, i)[channel];
      colour_[channel] = Ranked(values, kSamples / 2);
    }
    const int noise = Ranked(Differences(0), kSamples * 9 / 10);
    flat_ = noise <= (black() ? kMaxBlack / 2 : kMaxColourNoise);
    tolerance_ = std::min(6 + 3 * noise, kMaxBlack);
  }

  int lines() const { return rows_ ? image_.rows : image_.cols; }
  bool black() const { return Brightness(colour_) <= kMaxBlack; }
  bool CouldBeSky() const { return rows_ && !from_end_ && Brightness(colour_) >= kMinSky; }
  bool Matches(const Side& other) const {
    return cv::norm(cv::Vec3f(colour_) - cv::Vec3f(other.colour_), cv::NORM_INF) <= tolerance_;
  }

  // Returns the thickness of the flat band at this side, or 0 if it is too thin or thick for a bar.
  int BandLines() const {
    if (!flat_) return 0;
    const int limit = lines() * (1 - kMinPictureShare);
    int count = 0;
    while (count < limit && LitShare(count) <= 0.02f) ++count;
    if (count == limit || count == 0) return 0;
    count = EdgeFrom(count);
    const float thinnest = black() ? 0 : kMinColourShare * lines();
    return count >= kMinBlackLines && count >= thinnest && count < limit ? count : 0;
  }

  // Returns the fraction of the picture's width along which there is an abrupt step at line `edge`.
  // A bar ends in such a straight line; a dark scene, a skyline or an object on white does not. The
  // width counts only positions lit in some line up to `end`, which excludes perpendicular bars.
  float Sharpness(int edge, int end) const {
    constexpr int kProbes = 8;
    const Line outside = Differences(std::max(edge - 3, 0));
    const Line inside = Differences(edge + 1);
    Line deepest = inside;
    for (int probe = 1; probe < kProbes; ++probe) {
      std::ranges::transform(deepest, Differences(edge + (end - edge) * probe / kProbes),
                             deepest.begin(), std::ranges::max);
    }
    int steps = 0;
    int width = 0;
    for (int i = 0; i < kSamples; ++i) {
      steps += inside[i] > tolerance_ + 2 * outside[i];
      width += deepest[i] > tolerance_;
    }
    return static_cast<float>(steps) / std::max(width, kSamples / 3);
  }

  // Returns true if the first `count` lines are flat, apart from a subtitle or a logo.
  bool CouldBeBar(int count) const {
    if (count == 0) return true;
    constexpr int kLooks = 8;
    float lit = 0;
    for (int i = 0; i < kLooks; ++i) lit += LitShare(i * count / kLooks) / kLooks;
    return flat_ && lit < 0.2f && LitShare(std::max(count - 3, 0), kMaxBlack) < 0.3f;
  }

 private:
  const cv::Vec3b& Pixel(int index, int sample) const {
    const int line = std::clamp(from_end_ ? lines() - 1 - index : index, 0, lines() - 1);
    const int64_t length = rows_ ? image_.cols : image_.rows;
    const int along = (2 * sample + 1) * length / (2 * kSamples);
    return rows_ ? image_(line, along) : image_(along, line);
  }

  Line Differences(int index) const {
    Line differences;
    for (int i = 0; i < kSamples; ++i) {
      const cv::Vec3b& pixel = Pixel(index, i);
      differences[i] = std::max({std::abs(pixel[0] - colour_[0]), std::abs(pixel[1] - colour_[1]),
                                 std::abs(pixel[2] - colour_[2])});
    }
    return differences;
  }

  float LitShare(int index, int min_tolerance = 0) const {
    const auto lit = [&](int difference) {
      return difference > std::max(tolerance_, min_tolerance);
    };
    return static_cast<float>(std::ranges::count_if(Differences(index), lit)) / kSamples;
  }

  // Returns the picture's first line. `first` is the first non-flat line, and may be only ringing.
  int EdgeFrom(int first) const {
    std::array<int, kRingingLines + 2> levels;
    for (int i = 0; i < levels.size(); ++i) {
      const Line differences = Differences(first + i);
      levels[i] = std::reduce(differences.begin(), differences.end());
    }
    const int highest = std::ranges::max(levels);
    int edge = 0;
    while (edge < kRingingLines && 3 * levels[edge] < highest) ++edge;
    // Resizing mixes the bar into the line at the edge.
    return first + edge + (levels[edge] < 0.7f * levels[edge + 1]);
  }

  const cv::Mat3b& image_;
  bool rows_;
  bool from_end_;
  cv::Vec3b colour_;
  bool flat_;
  int tolerance_;
};

cv::Range FindSpan(const cv::Mat3b& image, bool rows, cv::Range before) {
  const std::array<Side, 2> sides = {{{image, rows, false}, {image, rows, true}}};
  const int lines = sides[0].lines();
  if (before.size() < lines && sides[0].CouldBeBar(before.start) &&
      sides[1].CouldBeBar(lines - before.end)) {
    return before;
  }
  const std::array bands = {sides[0].BandLines(), sides[1].BandLines()};
  const bool same_colour = sides[0].Matches(sides[1]);
  const bool twins = same_colour && std::abs(bands[0] - bands[1]) <= 2;
  std::array bars = {0, 0};
  for (const int i : {0, 1}) {
    // Real scenes contain coloured flat bands more often than black bands or matching pairs.
    const float needed = (sides[i].black() ? 0.6f : 0.75f) - (twins ? 0.3f : 0);
    if (bands[i] > 0 && sides[i].Sharpness(bands[i], lines - bands[1 - i]) > needed)
      bars[i] = bands[i];
  }
  // A subtitle, or picture content of the bar's colour, can hide the edge of one bar in a pair.
  for (const int i : {0, 1}) {
    if (bars[i] == 0 && same_colour && sides[i].CouldBeBar(bars[1 - i]))
      bars[i] = twins && bars[1 - i] > 0 ? bands[i] : bars[1 - i];
  }
  if (bars[1] == 0 && sides[0].CouldBeSky()) bars[0] = 0;
  if (lines - bars[0] - bars[1] < kMinPictureShare * lines) return {0, lines};
  return {bars[0], lines - bars[1]};
}

}  // namespace

cv::Rect FindPicture(const cv::Mat3b& image) { return FollowPicture(image, {{}, image.size()}); }

cv::Rect FollowPicture(const cv::Mat3b& image, cv::Rect before) {
  const cv::Range was_down(before.y, before.br().y);
  const cv::Range was_across(before.x, before.br().x);
  cv::Range down = FindSpan(image.colRange(was_across), /*rows=*/true, was_down);
  const cv::Range across = FindSpan(image.rowRange(down), /*rows=*/false, was_across);
  // Side bars hide top and bottom bars of another colour, so the rows are searched again.
  if (down.size() == image.rows && across != was_across)
    down = FindSpan(image.colRange(across), /*rows=*/true, down);
  return {across.start, down.start, across.size(), down.size()};
}

}  // namespace fathom
