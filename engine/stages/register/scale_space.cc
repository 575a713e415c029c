#include "engine/stages/register/scale_space.h"

#include <array>
#include <cmath>
#include <optional>

#include <opencv2/imgproc.hpp>

#include "engine/simd/filter.h"
#include "engine/stages/register/extrema.h"

namespace fathom {
namespace {

constexpr int kScalesPerOctave = 3;
// A sigma below Lowe's 1.6 recovers the fine blobs that he finds by doubling the image first.
constexpr float kFirstSigma = 1.2f;
constexpr float kInputSigma = 0.5f;
constexpr float kMinContrast = 0.8f;  // In grey levels; kept low for blurred frames.
constexpr float kMaxElongation = 10;  // Ratio of principal curvatures.
constexpr int kSmallestSide = 32;

float SigmaAt(float scale) { return kFirstSigma * std::exp2(scale / kScalesPerOctave); }

struct Peak {
  cv::Vec3f offset;  // x, y and scale.
  float contrast;
};

// Fits a quadratic around an extremum. Returns nullopt on an edge, or if the peak is a pixel or
// more away.
std::optional<Peak> Interpolate(const cv::Mat1f& below, const cv::Mat1f& at, const cv::Mat1f& above,
                                cv::Point pixel) {
  const int x = pixel.x;
  const int y = pixel.y;
  const float xx = at(y, x + 1) + at(y, x - 1) - 2 * at(y, x);
  const float yy = at(y + 1, x) + at(y - 1, x) - 2 * at(y, x);
  const float xy = (at(y + 1, x + 1) - at(y + 1, x - 1) - at(y - 1, x + 1) + at(y - 1, x - 1)) / 4;
  const float determinant = xx * yy - xy * xy;
  if ((xx + yy) * (xx + yy) * kMaxElongation >=
      (kMaxElongation + 1) * (kMaxElongation + 1) * determinant) {
    return std::nullopt;
  }
  const float ss = above(y, x) + below(y, x) - 2 * at(y, x);
  const float xs = (above(y, x + 1) - above(y, x - 1) - below(y, x + 1) + below(y, x - 1)) / 4;
  const float ys = (above(y + 1, x) - above(y - 1, x) - below(y + 1, x) + below(y - 1, x)) / 4;
  const cv::Vec3f slope((at(y, x + 1) - at(y, x - 1)) / 2, (at(y + 1, x) - at(y - 1, x)) / 2,
                        (above(y, x) - below(y, x)) / 2);
  const cv::Vec3f offset =
      -cv::Matx33f(xx, xy, xs, xy, yy, ys, xs, ys, ss).solve(slope, cv::DECOMP_LU);
  if (!(cv::norm(offset, cv::NORM_INF) < 1)) return std::nullopt;
  return Peak{offset, std::abs(at(y, x) + slope.dot(offset) / 2)};
}

// Returns the first level of the next octave.
cv::Mat1f SearchOctave(const cv::Mat1f& first, int pixel_size, std::vector<Blob>& blobs) {
  std::array<cv::Mat1f, kScalesPerOctave + 3> levels = {first};
  std::array<cv::Mat1f, kScalesPerOctave + 2> differences;
  for (int i = 0; i < differences.size(); ++i) {
    levels[i + 1] =
        Blur(levels[i], std::sqrt(std::pow(SigmaAt(i + 1), 2) - std::pow(SigmaAt(i), 2)));
    differences[i] = levels[i + 1] - levels[i];
  }
  for (int i = 1; i <= kScalesPerOctave; ++i) {
    const cv::Mat1f& below = differences[i - 1];
    const cv::Mat1f& above = differences[i + 1];
    for (const cv::Point pixel : FindExtrema(below, differences[i], above, kMinContrast)) {
      const std::optional<Peak> peak = Interpolate(below, differences[i], above, pixel);
      if (!peak) continue;
      blobs.push_back({.level = levels[i],
                       .centre = {pixel.x + peak->offset[0], pixel.y + peak->offset[1]},
                       .sigma = SigmaAt(i + peak->offset[2]),
                       .pixel_size = pixel_size,
                       .contrast = peak->contrast});
    }
  }
  cv::Mat1f next(first.size() / 2);
  for (int y = 0; y < next.rows; ++y) {
    for (int x = 0; x < next.cols; ++x) next(y, x) = levels[kScalesPerOctave](2 * y, 2 * x);
  }
  return next;
}

bool LargeEnough(const cv::Mat& image) { return std::min(image.rows, image.cols) >= kSmallestSide; }

}  // namespace

std::vector<Blob> FindBlobs(const cv::Mat1b& grey) {
  std::vector<Blob> blobs;
  if (!LargeEnough(grey)) return blobs;
  cv::Mat1f level =
      Blur(cv::Mat1f(grey), std::sqrt(kFirstSigma * kFirstSigma - kInputSigma * kInputSigma));
  for (int pixel_size = 1; LargeEnough(level); pixel_size *= 2) {
    level = SearchOctave(level, pixel_size, blobs);
  }
  return blobs;
}

}  // namespace fathom
