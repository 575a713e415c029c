#pragma once

#include <optional>

#include "client/video/reader.h"

namespace fathom {

// Reads a user's own depth for each frame of a film, from a grey video or from a list of maps.
class DepthTrack {
 public:
  // `film` must outlive this object. The first `skipped` frames are passed over.
  DepthTrack(const Film& film, const VideoReader& source, int64_t skipped);

  // Throws if no depth is left.
  Scene Next(const cv::Mat3b& image);
  // Throws if depth is left over, since then it may belong to other frames.
  void Finish();

 private:
  cv::Mat NextGrey();

  const Film& film_;
  std::optional<VideoReader> video_;
  int64_t frames_;
  std::optional<ViewRange> range_;
};

}  // namespace fathom
