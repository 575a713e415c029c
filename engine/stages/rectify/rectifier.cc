#include "engine/stages/rectify/rectifier.h"

#include <algorithm>
#include <cmath>

#include "engine/base/grids.h"
#include "engine/simd/matrix.h"
#include "engine/simd/sample.h"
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
      : height_(size.height), wide_(nodes.rows, size.width), row_(1, size.width) {
    for (int x = 0; x < size.width; ++x) {
      const auto [left, share] = Locate(x, size.width, nodes.cols);
      for (int y = 0; y < nodes.rows; ++y) {
        const float* pair = &nodes(y, left);
        wide_(y, x) = (pair[0] + share * (pair[1] - pair[0])) * scale + offset;
      }
    }
  }

  // Turns fractions of a side that is `pixels` long into pixel positions.
  static RowInterpolator OfPositions(const cv::Mat1f& nodes, cv::Size size, int pixels) {
    return {nodes, size, static_cast<float>(pixels), -0.5f};
  }

  const cv::Mat1f& Row(int y) {
    const auto [top, share] = Locate(y, height_, wide_.rows);
    const float* upper = wide_[top];
    const float* lower = wide_[top + 1];
    float* row = row_[0];
    for (int x = 0, width = row_.cols; x < width; ++x)
      row[x] = upper[x] + share * (lower[x] - upper[x]);
    return row_;
  }

 private:
  // Returns the node before a pixel's centre, and how far the centre is towards the next node.
  static std::pair<int, float> Locate(int pixel, int pixels, int nodes) {
    const double at = (pixel + 0.5) / pixels * (nodes - 1);
    return {static_cast<int>(at), at - std::floor(at)};
  }

  const int height_;
  cv::Mat1f wide_;
  cv::Mat1f row_;
};

}  // namespace

Rectifier::Rectifier(const Image& image)
    : given_size_(image.pixels.size()), rectified_size_(given_size_) {
  if (std::min(given_size_.width, given_size_.height) < kMinSide) return;
  maps_ = LensMapsOf(image);
  if (maps_ == nullptr || !maps_->moves_pixels()) return;
  const cv::Size2d shape = maps_->camera.size;
  rectified_size_ = Scaled(shape, std::sqrt(given_size_.area() / shape.area()));
}

Image Rectifier::Rectify(Image image) const {
  if (maps_ == nullptr) return image;
  image.camera = maps_->camera;
  if (!maps_->moves_pixels()) return image;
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
  cv::Mat1f corrected(depth_m.size());
  RowInterpolator corrections(maps_->log_correction, depth_m.size());
  for (int y = 0; y < depth_m.rows; ++y) {
    const cv::Mat1f row = corrected.row(y);
    Flat(row) = Flat(depth_m.row(y)) * (-Flat(corrections.Row(y))).exp();
  }
  if (!maps_->moves_pixels()) return corrected;

  const cv::Size size =
      Scaled(rectified_size_, std::sqrt(1.0 * depth_m.total() / given_size_.area()));
  cv::Mat1f rectified = cv::Mat1f::zeros(size);
  auto xs = RowInterpolator::OfPositions(maps_->given_x, size, depth_m.cols);
  auto ys = RowInterpolator::OfPositions(maps_->given_y, size, depth_m.rows);
  for (int y = 0; y < size.height; ++y) {
    const cv::Mat1f& row_x = xs.Row(y);
    const cv::Mat1f& row_y = ys.Row(y);
    for (int x = 0; x < size.width; ++x) {
      const cv::Point at(cvRound(row_x(x)), cvRound(row_y(x)));
      if (at.inside({{}, depth_m.size()})) rectified(y, x) = corrected(at);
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
  cv::Mat1f restored;
  if (maps_->moves_pixels()) {
    // A coarse plane is enlarged, because resampling at its own resolution would blur it.
    const double cells = std::max<double>(plane.total(), kFrameGrid.cells());
    restored.create(Scaled(given_size_, std::sqrt(std::min(cells / rectified_size_.area(), 1.0))));
    auto xs = RowInterpolator::OfPositions(maps_->rectified_x, restored.size(), plane.cols);
    auto ys = RowInterpolator::OfPositions(maps_->rectified_y, restored.size(), plane.rows);
    for (int y = 0; y < restored.rows; ++y) {
      cv::Mat1f row = restored.row(y);
      SampleBilinear(plane, xs.Row(y), ys.Row(y), row);
    }
  } else {
    restored = plane.clone();
  }
  if (addend.empty()) return restored;
  RowInterpolator addends(addend, restored.size());
  for (int y = 0; y < restored.rows; ++y) {
    const cv::Mat1f row = restored.row(y);
    Flat(row) += Flat(addends.Row(y));
  }
  return restored;
}

}  // namespace fathom
