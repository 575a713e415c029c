// Generates changed and unchanged revisits of recorded places, with ground-truth masks.
#pragma once

#include <optional>
#include <vector>

#include "engine/dataset/pair.h"
#include "engine/stages/register/view.h"

namespace fathom {

// Holds an image and its depth in metres, with 0 for a hole. In a revisit, the image is on
// kFrameGrid and the depth is on kViewGrid.
struct Rgbd {
  cv::Mat3b image;
  cv::Mat1f depth_m;
};

struct RevisitExample {
  std::vector<Rgbd> recording;
  cv::Mat3b image;    // The image and both masks are on kFrameGrid.
  cv::Mat1b changed;  // This is 255 where the image shows a different surface from the recording.
  cv::Mat1b removed;  // This is 255 where the new surface is farther than the recorded one.
};

// Holds the pairs of one data set, in order.
using Sequence = std::vector<Rgbd>;

// Revisits a rendered room from up to half a metre away, with different lighting. The room is often
// rearranged.
RevisitExample RevisitRoom(const Sequence& photographs, cv::RNG& random);

// Revisits a photograph with a slightly rotated camera. Cut-outs may be added or removed.
RevisitExample RevisitPhotograph(const Sequence& sequence, const Sequence& photographs,
                                 cv::RNG& random);

// Revisits a video frame, with nearby frames as the recording. Cut-outs may be added.
RevisitExample RevisitFrame(const Sequence& video, const Sequence& photographs, cv::RNG& random);

}  // namespace fathom
