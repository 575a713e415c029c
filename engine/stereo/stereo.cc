#include "engine/stereo/stereo.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/base/team.h"
#include "engine/base/without_ipp.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"
#include "engine/simd/resize.h"
#include "engine/stereo/anaglyph.h"
#include "engine/stereo/eyes.h"
#include "engine/stereo/widen.h"

namespace fathom {
namespace {

// Returns `scale` * (n - `zero`), where n is inverse depth, normalised to 0 at the far end of the
// scene's range and 1 at the near end.
cv::Mat1f Nearness(const Scene& scene, float scale, float zero) {
  // The far-to-near ratio has a floor, or the noise on a flat wall would fill the range.
  constexpr float kMinRatio = 1.25f;
  const float middle = (1 / scene.range.near_m + 1 / scene.range.far_m) / 2;
  const float span = std::max(1 / scene.range.near_m - 1 / scene.range.far_m,
                              2 * middle * (kMinRatio - 1) / (kMinRatio + 1));
  const cv::Mat1f depth_m = scene.depth_m.isContinuous() ? scene.depth_m : scene.depth_m.clone();
  cv::Mat1f nearness(depth_m.size());
  Flat(nearness) =
      scale * (((Flat(depth_m).inverse() - middle) * (1 / span) + 0.5f).max(0.0f).min(1.0f) - zero);
  return nearness;
}

// Returns each eye's shift in pixels, with nearer surfaces widened. Outline pixels then move with
// their object and leave no halo, and what an eye uncovers is filled from the background alone.
cv::Mat1f ShiftOf(const Scene& scene, const StereoOptions& options) {
  const float span = options.strength_percent / 200 * scene.image.cols;
  cv::Mat1f shift = Nearness(scene, span, options.convergence);
  if (!scene.exact && span > 0) LiftRamps(span / 5, shift);
  // Along a row, the margin covers at least one output pixel.
  WidenForeground(scene.exact, std::ceil(1.0 * shift.cols / scene.picture.width), shift);
  return shift;
}

// For an anaglyph, `left` and `right` are the same image.
void RenderPair(const Scene& whole, const StereoOptions& options, cv::Mat left, cv::Mat right) {
  const Scene scene = whole.Resized(left.size());
  const cv::Rect picture = scene.picture;
  if (picture.size() != left.size()) {
    scene.image.copyTo(left);
    scene.image.copyTo(right);
  }
  const cv::Mat1f shift = ShiftOf(scene, options);
  constexpr int kBandRows = 24;  // Short bands keep the upsampled shift in the cache.
  SpreadRuns(picture.height, kBandRows, [&](int first, int count) {
    cv::Mat1f band_shift;
    cv::Mat3b band_right;
    for (int y = picture.y + first; y < picture.y + first + count; y += kBandRows) {
      const cv::Rect band = picture & cv::Rect(0, y, left.cols, kBandRows);
      band_shift.create(band.size());
      ResizeRowsInto(shift, picture.size(), y - picture.y, band_shift);
      if (options.layout == Layout::kAnaglyph) {
        band_right.create(band.size());
        RenderEyes(scene.image(band), band_shift, left(band), band_right);
        MixAnaglyph(left(band), band_right, left(band));
      } else {
        RenderEyes(scene.image(band), band_shift, left(band), right(band));
      }
    }
  });
}

// OpenCV takes several times as long over three channels of 16 bits.
cv::Mat AverageBlocks(const cv::Mat& image, cv::Size size) {
  const int across = image.cols / size.width;
  const int down = image.rows / size.height;
  const int samples = 3 * image.cols;
  cv::Mat_<cv::Vec3w> means(size);
  Eigen::ArrayXi rows(samples);
  Eigen::Array<uint16_t, Eigen::Dynamic, 1> sliding(samples - 3 * (across - 1));
  Eigen::ArrayXi sums(sliding.size());
  for (int y = 0; y < size.height; ++y) {
    rows.setZero();
    for (int row = y * down; row < (y + 1) * down; ++row)
      rows += decltype(sliding)::Map(image.ptr<uint16_t>(row), samples).cast<int>();
    // Summing at every column vectorises, which summing only at those that are kept would not.
    sums = rows.head(sums.size());
    for (int i = 1; i < across; ++i) sums += rows.segment(3 * i, sums.size());
    sliding = (sums.cast<float>() * (1.0f / (across * down)) + 0.5f).cast<uint16_t>();
    for (int x = 0; x < size.width; ++x) std::copy_n(&sliding[3 * across * x], 3, means(y, x).val);
  }
  return means;
}

cv::Size EyeSize(cv::Size image, Layout layout) {
  return {layout == Layout::kHalfSbs ? (image.width + 1) / 2 : image.width,
          layout == Layout::kHalfTb ? (image.height + 1) / 2 : image.height};
}

}  // namespace

cv::Mat ResizePicture(const cv::Mat& image, cv::Size size) {
  if (image.depth() == CV_8U) return ResizeImage(image, size);
  if (image.size() == size) return image;
  if (image.cols % size.width == 0 && image.rows % size.height == 0)
    return AverageBlocks(image, size);
  cv::Mat resized;
  cv::resize(image, resized, size, 0, 0, cv::INTER_AREA);
  return resized;
}

absl::Status StereoOptions::Check() const {
  RETURN_IF_ERROR(CheckRange("strength_percent", strength_percent, 0, kMaxStrengthPercent));
  return CheckRange("convergence", convergence, 0, 1);
}

Scene Scene::Resized(cv::Size size) const {
  const auto moved = [&](cv::Point point) {
    return cv::Point(int64_t{point.x} * size.width / image.cols,
                     int64_t{point.y} * size.height / image.rows);
  };
  const cv::Rect inside(moved(picture.tl()), moved(picture.br()));
  return {ResizePicture(image, size), depth_m, range, inside.empty() ? cv::Rect({}, size) : inside,
          exact};
}

cv::Size StereoSize(cv::Size image, Layout layout) {
  cv::Size size = EyeSize(image, layout);
  if (layout == Layout::kAnaglyph) return size;
  (layout == Layout::kTb || layout == Layout::kHalfTb ? size.height : size.width) *= 2;
  return size;
}

void RenderGreyInto(const Scene& scene, cv::Mat out) {
  if (scene.picture.size() != out.size()) out.setTo(0);
  cv::cvtColor(cv::Mat1b(ResizePlane(Nearness(scene, 255, 0), scene.picture.size())),
               out(scene.picture), cv::COLOR_GRAY2BGR);
}

void RenderStereoInto(const Scene& scene, const StereoOptions& options, const cv::Mat& out) {
  const WithoutIpp without_ipp;
  const cv::Size eye = EyeSize(scene.image.size(), options.layout);
  cv::Mat first = out({{}, eye});
  cv::Mat second = out({cv::Point(out.size() - eye), eye});
  if (options.layout == Layout::kRgbd) {
    scene.image.copyTo(first);
    RenderGreyInto(scene, second);
  } else {
    RenderPair(scene, options, first, second);
  }
}

cv::Mat RenderStereo(const Scene& scene, const StereoOptions& options) {
  cv::Mat out(StereoSize(scene.image.size(), options.layout), scene.image.type());
  RenderStereoInto(scene, options, out);
  return out;
}

}  // namespace fathom
