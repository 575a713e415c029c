// Makes evidence from measured depth, to show what a sensor would add to an estimate.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/base/camera.h"
#include "engine/base/measurements.h"

namespace fathom {

struct Sensor {
  enum class Kind : uint8_t {
    kPoints,  // It measures `points` random pixels.
    kRow,     // It measures the middle row, as a 2D lidar does.
    kHoles,   // It measures all but blobs that cover `hole_share` of the map.
    kLowRes,  // It measures the mean depth in each cell of a map of `size`.
    kLength,  // It measures one straight line on one surface.
  };

  Kind kind = Kind::kPoints;
  int points = 0;
  double hole_share = 0;
  cv::Size size;
};

// Takes points:N, row, holes:SHARE, lowres:WxH or length.
absl::StatusOr<Sensor> ParseSensor(std::string_view text);

struct Simulated {
  Measurements measurements;
  cv::Mat1f truth_m;  // This is the part to score: for kHoles only the holes, and otherwise all.
};

// `truth_m` covers the camera's image, and has at least one measurement. Each measurement is, with
// probability `outlier_share`, too near or too far by a factor from 1.5 to 4.
absl::StatusOr<Simulated> Simulate(const Sensor& sensor, double outlier_share,
                                   const cv::Mat1f& truth_m, const Camera& camera, uint64_t seed);

}  // namespace fathom
