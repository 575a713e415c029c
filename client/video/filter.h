#pragma once

#include <deque>
#include <string>

#include "client/video/ffmpeg.h"

namespace fathom {

// A chain of FFmpeg's filters, for pictures or for sound. It is built for the first frame, and
// again whenever the frames change their kind.
class Filter {
 public:
  Filter(std::string chain, AVRational time_base)
      : chain_(std::move(chain)), time_base_(time_base) {}

  // Null ends the input.
  void Push(AVFrame* frame);

  // Null if there is none yet. Its times are in the input's time base.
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
