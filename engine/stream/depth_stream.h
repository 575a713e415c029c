// Depth for the frames of a video, in order.
#pragma once

#include "engine/estimator.h"
#include "engine/stereo/stereo.h"

#include <memory>

namespace fathom {

inline constexpr int kMaxKeyInterval = 1000;

struct StreamOptions {
  bool steady = true;
  // `accurate` runs its backbone on at least one frame in this many, and carries what it saw along
  // the motion in between. The other stages run on every frame.
  int key_interval = 8;
  double pixel_aspect = 1;  // A pixel's width over its height.

  absl::Status Check() const;
};

struct StreamedFrame {
  Estimate estimate;  // Of the whole frame. Black bars are flat, at the far end of the range.
  Scene scene;        // To draw it with.
  bool cut;           // It begins a shot, and so is just what a new stream would give.
  bool key;           // Nothing that the backbone saw was carried to it.
};

// Only one thread may call a DepthStream at a time.
class DepthStream {
 public:
  // `estimate` must have passed CheckOptions(), and `options` their Check().
  DepthStream(const Model& model, const EstimateOptions& estimate,
              const StreamOptions& options = {});
  DepthStream(DepthStream&&) noexcept;
  ~DepthStream();

  // Estimates the next frame. A change of size begins a shot.
  StreamedFrame Next(const Image& image, StageTimes times = {});

 private:
  class Tracker;

  std::unique_ptr<Tracker> tracker_;
};

}  // namespace fathom
