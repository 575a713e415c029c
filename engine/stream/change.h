// Measures how a video frame differs from the previous frame.
#pragma once

#include <opencv2/core.hpp>

#include "engine/stream/flow.h"

namespace fathom {

// Describes the change between two frames. Each plane is on kFlowGrid.
struct Change {
  Flow flow;
  cv::Mat1f unmatched;  // The confidence, 0 to 1, that the flow found no match for a pixel.
  cv::Mat1f activity;   // The confidence, 0 to 1, that something moved near a pixel.
  cv::Mat1f speed;      // The magnitude of the flow, in pixels per frame.
  float camera_speed;   // The median of `speed`.
  // The fraction of the frame's detail or of its area, whichever is larger, that the flow does not
  // explain. It runs from 0 to about 1.
  float novelty;
};

Change MeasureChange(const FlowFrame& now, const FlowFrame& before);

// Tells cuts from fast motion, by how suddenly novelty rises.
class CutDetector {
 public:
  bool IsCut(float novelty);

 private:
  float last_ = 0;
};

}  // namespace fathom
