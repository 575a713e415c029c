// Estimates depth for the frames of a video, in order.
#pragma once

#include "engine/estimator.h"
#include "engine/stereo/stereo.h"

#include <memory>

namespace fathom {

inline constexpr int kMaxKeyInterval = 1000;

struct StreamOptions {
  bool steady = true;
  // `accurate` runs its backbone on at least one frame in this many (a key frame), and warps that
  // output along the optical flow in between. The other stages run on every frame.
  int key_interval = 8;
  double pixel_aspect = 1;  // A pixel's width divided by its height. A calibration overrules it.

  absl::Status Check() const;
};

struct StreamedFrame {
  // The estimate covers the whole frame. Black bars are flat, at the far end of the range.
  Estimate estimate;
  Scene scene;  // The input for rendering the frame in stereo.
  // True if the frame is the first or follows a cut. The result is then what a new stream would
  // give.
  bool cut;
  bool key;  // True if no backbone output was reused from an earlier frame.
};

// Only one thread may call a DepthStream at a time.
class DepthStream {
 public:
  // `estimate` must have passed CheckOptions(), and `options` must have passed Check().
  DepthStream(const Model& model, const EstimateOptions& estimate,
              const StreamOptions& options = {});
  DepthStream(DepthStream&&) noexcept;
  ~DepthStream();

  // Estimates the next frame. A change of frame size counts as a cut. The stream's options must
  // pass CheckFits() for the frame's size.
  StreamedFrame Next(const Image& image, StageTimes times = {});
  // The frame's `measurements` add to those of the stream's options, which apply to every frame.
  // They must have passed their Check() and CheckFits().
  StreamedFrame Next(const Image& image, const Measurements& measurements, StageTimes times = {});

  // Returns about how much memory the stream keeps between frames.
  int64_t bytes() const;

 private:
  class Tracker;

  std::unique_ptr<Tracker> tracker_;
};

}  // namespace fathom
