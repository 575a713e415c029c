#include "engine/stages/register/view.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/simd/resize.h"

namespace fathom {
namespace {

constexpr int kKeypoints = 288;
constexpr float kDescriptorStep = 0.02f;  // RootSIFT values rarely exceed 15 steps.

// Returns the image in grey, with square pixels and about as many of them as kFrameGrid has.
cv::Mat1b SquarePixelGrey(const Frame& frame, float aspect) {
  const int height =
      std::clamp<int>(std::lround(std::sqrt(kFrameGrid.cells() / aspect)), 1, kFrameGrid.cells());
  const cv::Size size(kFrameGrid.cells() / height, height);
  if (size == kFrameGrid.size()) return frame.grey;
  cv::Mat1b grey;
  cv::cvtColor(ResizeImage(frame.image.pixels, size), grey, cv::COLOR_BGR2GRAY);
  return grey;
}

}  // namespace

GridGeometry::GridGeometry(const Camera& camera, Grid grid)
    : scale(grid.width / std::sqrt(camera.aspect()), grid.height * std::sqrt(camera.aspect())),
      centre((grid.width - 1) / 2.0f + camera.principal_point.x * scale.x,
             (grid.height - 1) / 2.0f + camera.principal_point.y * scale.y) {}

View MakeView(const Frame& frame) {
  const Camera& camera = frame.image.camera;
  View view{camera, FindSiftFeatures(SquarePixelGrey(frame, camera.aspect()), kKeypoints)};
  for (Keypoint& keypoint : view.features.keypoints) {
    keypoint.x -= camera.principal_point.x;
    keypoint.y -= camera.principal_point.y;
  }
  cv::resize(frame.grey, view.grey, kViewGrid.size(), 0, 0, cv::INTER_AREA);
  return view;
}

StoredView Store(const View& view, const cv::Mat1f& log_depth) {
  StoredView stored{.camera = view.camera, .depth = Pack(log_depth)};
  std::ranges::copy(view.grey, stored.grey.begin());
  const GridGeometry geometry(view.camera, kViewGrid);
  for (int i = 0; i < view.features.keypoints.size(); ++i) {
    const Keypoint& keypoint = view.features.keypoints[i];
    const cv::Point pixel = geometry.Pixel(keypoint.x, keypoint.y);
    if (!pixel.inside({{}, log_depth.size()}) || std::isnan(log_depth(pixel))) continue;
    const int kept = stored.keypoint_count;
    stored.keypoints[kept] = keypoint;
    stored.keypoint_depths_m[kept] = std::exp(log_depth(pixel));
    const auto nibble = [&](int index) {
      return std::min(cvRound(view.features.descriptors(i, index) / kDescriptorStep), 15);
    };
    for (int j = 0; j < kSiftLength / 2; ++j) {
      stored.descriptors[kept][j] = nibble(j) | nibble(j + kSiftLength / 2) << 4;
    }
    if (++stored.keypoint_count == StoredView::kMaxKeypoints) break;
  }
  return stored;
}

Features FeaturesOf(const StoredView& stored) {
  Features features{.descriptors = Matrix(stored.keypoint_count, kSiftLength)};
  for (int i = 0; i < stored.keypoint_count; ++i) {
    features.keypoints.push_back(stored.keypoints[i]);
    auto descriptor = features.descriptors.row(i);
    for (int j = 0; j < kSiftLength / 2; ++j) {
      descriptor[j] = stored.descriptors[i][j] & 15;
      descriptor[j + kSiftLength / 2] = stored.descriptors[i][j] >> 4;
    }
    descriptor.normalize();
  }
  return features;
}

cv::Mat1b GreyOf(const StoredView& stored) {
  cv::Mat1b grey(kViewGrid.size());
  std::ranges::copy(stored.grey, grey[0]);
  return grey;
}

}  // namespace fathom
