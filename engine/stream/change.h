// What a frame shows that the one before did not.
#pragma once

#include <opencv2/core.hpp>

#include "engine/stream/flow.h"

namespace fathom {

// Each plane is on kFlowGrid.
struct Change {
  Flow flow;
  cv::Mat1f unmatched;  // 0 to 1: how surely the flow finds nothing like this pixel.
  cv::Mat1f activity;   // 0 to 1: how surely something moved nearby.
  cv::Mat1f speed;      // The flow's length.
  float camera_speed;   // Its median.
  // The share of the frame's detail, or of its area if that is more, that the flow does not
  // explain, from 0 to about 1.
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
