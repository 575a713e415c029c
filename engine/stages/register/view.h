// Defines the data that registration keeps for an image.
#pragma once

#include <array>
#include <cstdint>

#include <opencv2/core.hpp>

#include "engine/base/camera.h"
#include "engine/io/tensors/records.h"
#include "engine/stages/rectify/frame.h"
#include "engine/stages/register/sift.h"
#include "engine/stages/transfer/depth_maps.h"

namespace fathom {

// Converts between the pixels of a grid over an image and the coordinates of a View's keypoints.
struct GridGeometry {
  GridGeometry(const Camera& camera, Grid grid);

  cv::Point2f Position(float x, float y) const {
    return {(x - centre.x) / scale.x, (y - centre.y) / scale.y};
  }
  cv::Point2f Pixel(float x, float y) const {
    return {x * scale.x + centre.x, y * scale.y + centre.y};
  }

  cv::Point2f scale;
  cv::Point2f centre;
};

// A view's keypoints are measured from its camera's principal point.
struct View {
  Camera camera;
  Features features;
  cv::Mat1b grey;  // On kViewGrid.
};

View MakeView(const Frame& frame);

// Holds a training pair's view and depth in the form that the model stores.
struct StoredView {
  static constexpr int kMaxKeypoints = 176;

  Camera camera;
  int32_t keypoint_count;
  std::array<Keypoint, kMaxKeypoints> keypoints;
  std::array<float, kMaxKeypoints> keypoint_depths_m;
  std::array<std::array<uint8_t, kSiftLength / 2>, kMaxKeypoints>
      descriptors;  // Four bits a value.
  std::array<uint8_t, kViewGrid.cells()> grey;
  PackedDepth depth;
};

// Keeps the keypoints that have depth. `log_depth` is on kViewGrid.
StoredView Store(const View& view, const cv::Mat1f& log_depth);

// Unpacks the stored keypoints and descriptors, in their stored order.
Features FeaturesOf(const StoredView& stored);

cv::Mat1b GreyOf(const StoredView& stored);

}  // namespace fathom
