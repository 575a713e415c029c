// Revisits of recorded places, some changed and some not, with the truth.
#pragma once

#include <optional>
#include <vector>

#include "engine/dataset/pair.h"
#include "engine/stages/register/view.h"

namespace fathom {

// An image, and its depth in metres with 0 for a hole. A revisit has them on kFrameGrid and
// kViewGrid.
struct Rgbd {
  cv::Mat3b image;
  cv::Mat1f depth_m;
};

struct RevisitExample {
  std::vector<Rgbd> recording;
  cv::Mat3b image;    // On kFrameGrid, as are the masks.
  cv::Mat1b changed;  // 255 where the image shows another surface than the recording.
  cv::Mat1b removed;  // 255 where that surface is the farther one.
};

// The pairs of one data set, in order.
using Sequence = std::vector<Rgbd>;

// A rendered room from half a metre away or less, under another lamp, and often rearranged.
RevisitExample RevisitRoom(const Sequence& photographs, cv::RNG& random);

// One photograph from a camera that has turned. Cut-outs come and go.
RevisitExample RevisitPhotograph(const Sequence& sequence, const Sequence& photographs,
                                 cv::RNG& random);

// A frame of a video, with frames near it as the recording. Cut-outs are added.
RevisitExample RevisitFrame(const Sequence& video, const Sequence& photographs, cv::RNG& random);

}  // namespace fathom
