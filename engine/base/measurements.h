// What a user knows of an image's metres. Positions are in pixels of the upright image as it was
// given, with the first pixel's centre at (0, 0). Depth is along the optical axis.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

inline constexpr int64_t kMaxHintPixels = 1 << 25;
inline constexpr int kMaxMeasuredPoints = 1 << 20;
inline constexpr int kMaxKnownLengths = 1000;

struct MeasuredPoint {
  cv::Point2f at;
  float depth_m;
};

// Gives the straight-line distance between the surfaces seen at two pixels.
struct KnownLength {
  cv::Point2f from;
  cv::Point2f to;
  float length_m;
};

struct Measurements {
  // This map covers the whole image, at any resolution. It is 0 where nothing was measured.
  cv::Mat1f depth_m;
  std::vector<MeasuredPoint> points;
  std::vector<KnownLength> lengths;
  std::optional<float> camera_height_m;  // This is the lens's height above flat ground.

  bool empty() const {
    return depth_m.empty() && points.empty() && lengths.empty() && !camera_height_m;
  }

  // Checks all that can be checked without an image.
  absl::Status Check() const;
  // Checks the positions and the map's shape against the upright image.
  absl::Status CheckFits(cv::Size image_size) const;

  // Returns both sets of points and lengths. A map or a height in `more` replaces this one's.
  Measurements With(const Measurements& more) const;
};

// Says what became of an image's Measurements.
struct EvidenceReport {
  // These count the points and the map's measured pixels together.
  int64_t depths_used = 0;
  int64_t depths_dropped = 0;
  int lengths_used = 0;
  int lengths_dropped = 0;
  bool ground_used = false;  // The ground was found, and scaled to the camera's height.
  bool carried = false;      // In a stream, an earlier frame's evidence still counts.
};

}  // namespace fathom
