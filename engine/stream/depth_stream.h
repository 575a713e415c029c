// Depth for the frames of a video, in order.
#pragma once

#include <optional>

#include "engine/estimator.h"
#include "engine/stereo/stereo.h"
#include "engine/stream/change.h"

namespace fathom {

inline constexpr int kMostKeyInterval = 1000;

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

// One thread calls it at a time. `model` outlives it.
class DepthStream {
 public:
  // Both kinds of options are known to be valid.
  DepthStream(const Model& model, const EstimateOptions& estimate,
              const StreamOptions& options = {});

  // A change of size begins a shot.
  StreamedFrame Next(const Image& image, StageTimes times = {});

 private:
  struct Key {
    Sight sight;
    Flow flow = Flow::Still(kFlowGrid.size());  // From the last frame back to this one.
    int frames = 1;
    float lost = 0;  // Grows as the picture goes unmatched or moves away.
  };

  struct Shot {
    cv::Size size;       // Of the decoded pixels.
    cv::Size full_size;  // Before a decoder reduced them.
    cv::Rect picture;
    Glimpse glimpse;  // Of the last frame, as are the next three.
    cv::Mat1f log_depth;
    cv::Mat1f changed;
    ViewRange range{};
    std::optional<Key> key;
    int64_t frames = 1;
    bool registered = false;  // The last frame was.
  };

  Frame Cropped(const Image& image, cv::Rect picture) const;
  // Nothing at a cut.
  std::optional<Change> Continue(Shot& shot, const Image& image, Frame& frame);
  Sight Look(Shot& shot, const Frame& frame, const std::optional<Change>& change) const;

  const Model& model_;
  const EstimateOptions estimate_;
  const StreamOptions options_;
  CutDetector cuts_;
  std::optional<Shot> shot_;
};

}  // namespace fathom
