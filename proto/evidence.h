// Puts the engine's measurements into a request.
#pragma once

#include "engine/base/bytes.h"
#include "engine/base/measurements.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

inline void AddEvidence(const Measurements& measurements, v1::EstimateDepthRequest& request) {
  if (measurements.empty()) return;
  v1::Evidence& evidence = *request.mutable_evidence();
  if (!measurements.depth_m.empty()) {
    const cv::Mat1f depth_m = measurements.depth_m.clone();  // The copy is continuous.
    v1::Map& map = *evidence.mutable_hint()->mutable_values();
    map.set_width(depth_m.cols);
    map.set_height(depth_m.rows);
    map.set_data(BytesOf(depth_m[0], depth_m.total()));
  }
  for (const auto& [at, depth_m] : measurements.points) {
    v1::MeasuredPoint& point = *evidence.add_points();
    point.set_x(at.x);
    point.set_y(at.y);
    point.set_depth_m(depth_m);
  }
  for (const auto& [from, to, length_m] : measurements.lengths) {
    v1::KnownLength& length = *evidence.add_lengths();
    length.set_x1(from.x);
    length.set_y1(from.y);
    length.set_x2(to.x);
    length.set_y2(to.y);
    length.set_length_m(length_m);
  }
  if (measurements.camera_height_m) evidence.set_camera_height_m(*measurements.camera_height_m);
}

}  // namespace fathom
