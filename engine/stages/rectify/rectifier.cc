#include "engine/stages/rectify/rectifier.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/grids.h"
#include "engine/simd/matrix.h"
#include "engine/simd/sample.h"
#include "engine/stages/rectify/bars.h"
#include "engine/stages/rectify/lens_maps.h"

namespace fathom {
namespace {

constexpr int kMinSide = 16;  // The vector code needs rows of this length.

cv::Size Scaled(cv::Size2d size, double scale) {
  return {std::max(cvRound(size.width * scale), kMinSide),
          std::max(cvRound(size.height * scale), kMinSide)};
}

// Interpolates a plane of LensMaps one row of pixels at a time, so that no map of an image's size
// is ever held in memory.
class RowInterpolator {
 public:
  // The rows hold `scale` times the plane's values, plus `offset`.
  RowInterpolator(const cv::Mat1f& nodes, cv::Size size, float scale = 1, float offset = 0)
      : height_(size.height), wide_(nodes.rows, size.width) {
    std::vector<std::pair<int, float>> columns(size.width);
    for (int x = 0; x < size.width; ++x) columns[x] = Locate(x, size.width, nodes.cols);
    const cv::Mat1f values = nodes * scale + offset;
    for (int y = 0; y < values.rows; ++y) {
      const float* from = values[y];
      float* to = wide_[y];
      for (const auto& [left, share] : columns)
        *to++ = from[left] + share * (from[left + 1] - from[left]);
    }
  }

  // Turns fractions of a side that is `pixels` long into pixel positions.
  static RowInterpolator OfPositions(const cv::Mat1f& nodes, cv::Size size, int pixels) {
    return {nodes, size, static_cast<float>(pixels), -0.5f};
  }

  const cv::Mat1f& Row(int y) {
    const auto [top, share] = Locate(y, height_, wide_.rows);
    SampleBetweenRows(wide_, top, share, row_);
    return row_;
  }

 private:
  // Returns the node before a pixel's centre, and how far the centre is towards the next node.
  static std::pair<int, float> Locate(int pixel, int pixels, int nodes) {
    const double at = (pixel + 0.5) / pixels * (nodes - 1);
    const int before = at;
    return {before, at - before};
  }

  const int height_;
  cv::Mat1f wide_;
  cv::Mat1f row_;
};

// Returns the camera of the same picture, stretched to square pixels. A principal point that is
// merely assumed, or is within three degrees of the centre, is put at the centre. So a small offset
// changes nothing for models that were trained with only a field of view.
Camera Idealised(Camera camera) {
  if (!camera.has_principal_point || cv::norm(camera.principal_point) < 0.05 * camera.focal_length)
    camera.principal_point = {};
  const float anisotropy = std::exchange(camera.anisotropy, 1);
  if (std::abs(anisotropy - 1) < 0.005) return camera;
  camera.size.width = std::max(cvRound(camera.size.width / (anisotropy * anisotropy)), 1);
  camera.principal_point.x /= anisotropy;
  camera.principal_point.y *= anisotropy;
  return camera;
}

bool HasBlackCorners(const cv::Mat3b& image) {
  constexpr int kBlack = 16;
  const int bottom = image.rows - 1;
  const int right = image.cols - 1;
  return std::ranges::all_of(
      std::array{image(0, 0), image(0, right), image(bottom, 0), image(bottom, right)},
      [](const cv::Vec3b& colour) { return std::ranges::max(colour.val) <= kBlack; });
}

}  // namespace

Rectifier::Rectifier(const Image& image) : given_size_(image.pixels.size()) {
  if (image.camera.distortion.none() || std::min(given_size_.width, given_size_.height) < kMinSide)
    return;
  Use(LensMapsOf(image.camera));
  if (!HasBlackCorners(image.pixels)) return;
  // A simulator may leave black around the distorted picture, which rectifying turns into bars.
  // A small copy shows them well enough.
  rectified_size_ = Scaled(rectified_size_,
                           std::sqrt(std::min(1.0 * kFrameGrid.cells() / given_size_.area(), 1.0)));
  const cv::Rect2d picture = FindPicture(Rectify(image).pixels);
  const cv::Size2d whole = rectified_size_;
  Use(LensMapsOf(image.camera, {picture.x / whole.width, picture.y / whole.height,
                                picture.width / whole.width, picture.height / whole.height}));
}

void Rectifier::Use(std::shared_ptr<const LensMaps> maps) {
  maps_ = std::move(maps);
  const cv::Size2d shape = maps_->camera.size;
  rectified_size_ = Scaled(shape, std::sqrt(given_size_.area() / shape.area()));
}

Image Rectifier::Rectify(Image image) const {
  image.camera = Idealised(maps_ != nullptr ? maps_->camera : image.camera);
  if (maps_ == nullptr) return image;
  const cv::Mat3b given = image.pixels;
  image.pixels = cv::Mat3b(rectified_size_);
  auto xs = RowInterpolator::OfPositions(maps_->given_x, rectified_size_, given.cols);
  auto ys = RowInterpolator::OfPositions(maps_->given_y, rectified_size_, given.rows);
  for (int y = 0; y < rectified_size_.height; ++y) {
    cv::Mat3b row = image.pixels.row(y);
    SampleBilinear(given, xs.Row(y), ys.Row(y), row);
  }
  return image;
}

// This takes the nearest pixel, since interpolation would blend holes with measurements.
cv::Mat1f Rectifier::RectifyMeasured(const cv::Mat1f& depth_m) const {
  if (maps_ == nullptr) return depth_m;
  const cv::Size size =
      Scaled(rectified_size_, std::sqrt(1.0 * depth_m.total() / given_size_.area()));
  cv::Mat1f corrections(size);  // These cover the given image.
  RowInterpolator rows(maps_->log_correction, size);
  for (int y = 0; y < size.height; ++y) rows.Row(y).copyTo(corrections.row(y));
  cv::Mat1f rectified = cv::Mat1f::zeros(size);
  auto xs = RowInterpolator::OfPositions(maps_->given_x, size, depth_m.cols);
  auto ys = RowInterpolator::OfPositions(maps_->given_y, size, depth_m.rows);
  for (int y = 0; y < size.height; ++y) {
    const cv::Mat1f& row_x = xs.Row(y);
    const cv::Mat1f& row_y = ys.Row(y);
    for (int x = 0; x < size.width; ++x) {
      const cv::Point at(cvRound(row_x(x)), cvRound(row_y(x)));
      if (at.inside({{}, depth_m.size()}))
        rectified(y, x) = depth_m(at) * std::exp(-corrections(at.y * size.height / depth_m.rows,
                                                              at.x * size.width / depth_m.cols));
    }
  }
  return rectified;
}

cv::Mat1f Rectifier::RestoreLogDepth(const cv::Mat1f& log_depth) const {
  return maps_ == nullptr ? log_depth : Restore(log_depth, maps_->log_correction);
}

cv::Mat1f Rectifier::RestoreUncertainty(const cv::Mat1f& uncertainty) const {
  return maps_ == nullptr ? uncertainty : Restore(uncertainty, maps_->uncertainty);
}

cv::Mat1f Rectifier::RestoreMask(const cv::Mat1f& mask) const {
  return maps_ == nullptr ? mask : Restore(mask, {});
}

cv::Mat1f Rectifier::Restore(const cv::Mat1f& plane, const cv::Mat1f& addend) const {
  if (plane.empty()) return plane;
  // A coarse plane is enlarged, because resampling at its own resolution would blur it.
  const double cells = std::max<double>(plane.total(), kFrameGrid.cells());
  cv::Mat1f restored(Scaled(given_size_, std::sqrt(std::min(cells / rectified_size_.area(), 1.0))));
  auto xs = RowInterpolator::OfPositions(maps_->rectified_x, restored.size(), plane.cols);
  auto ys = RowInterpolator::OfPositions(maps_->rectified_y, restored.size(), plane.rows);
  std::optional<RowInterpolator> addends;
  if (!addend.empty() && cv::hasNonZero(addend)) addends.emplace(addend, restored.size());
  for (int y = 0; y < restored.rows; ++y) {
    cv::Mat1f row = restored.row(y);
    SampleBilinear(plane, xs.Row(y), ys.Row(y), row);
    if (addends) Flat(row) += Flat(addends->Row(y));
  }
  return restored;
}

}  // namespace fathom
