#pragma once

#include <deque>
#include <string>

#include "client/video/ffmpeg.h"

namespace fathom {

// Runs a chain of FFmpeg video or audio filters. The filter graph is built for the first frame, and
// rebuilt whenever the frames' format changes.
class Filter {
 public:
  Filter(std::string chain, AVRational time_base)
      : chain_(std::move(chain)), time_base_(time_base) {}

  // A null `frame` ends the input.
  void Push(AVFrame* frame);

  // Returns the next filtered frame, timed in the input's time base, or null if none is ready.
  Owned<AVFrame> Pop();

 private:
  void Build(const AVFrame& frame);
  void Feed(AVFrame* frame);

  const std::string chain_;
  const AVRational time_base_;
  std::string source_options_;
  Owned<AVFilterGraph> graph_;
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
  std::deque<Owned<AVFrame>> done_;
};

}  // namespace fathom
