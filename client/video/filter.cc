#include "client/video/filter.h"

#include <absl/strings/str_format.h>

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

namespace fathom {
namespace {

std::string SourceOptions(const AVFrame& frame) {
  if (frame.nb_samples == 0) {
    return absl::StrFormat("video_size=%dx%d:pix_fmt=%d:colorspace=%d:range=%d", frame.width,
                           frame.height, frame.format, frame.colorspace, frame.color_range);
  }

  return absl::StrFormat("sample_rate=%d:sample_fmt=%d:channel_layout=%s", frame.sample_rate,
                         frame.format, NameOf(frame.ch_layout));
}

}  // namespace

void Filter::Build(const AVFrame& frame) {
  const char* kind = frame.nb_samples > 0 ? "a" : "";
  const std::string text =
      absl::StrFormat("%sbuffer@in=time_base=%d/%d:%s,%s,%sbuffersink@out", kind, time_base_.num,
                      time_base_.den, source_options_, chain_, kind);
  graph_ = Own(avfilter_graph_alloc());
  graph_->nb_threads = 1;
  Check(avfilter_graph_parse_ptr(graph_.get(), text.c_str(), nullptr, nullptr, nullptr), text);
  Check(avfilter_graph_config(graph_.get(), nullptr), text);
  source_ = avfilter_graph_get_filter(graph_.get(), absl::StrCat(kind, "buffer@in").c_str());
  sink_ = avfilter_graph_get_filter(graph_.get(), absl::StrCat(kind, "buffersink@out").c_str());
}

void Filter::Feed(AVFrame* frame) {
  Check(av_buffersrc_add_frame(source_, frame), chain_);
  const AVRational filtered = av_buffersink_get_time_base(sink_);
  for (auto out = Own(av_frame_alloc());
       Received(av_buffersink_get_frame(sink_, out.get()), chain_); out = Own(av_frame_alloc())) {
    out->pts = av_rescale_q(out->pts, filtered, time_base_);
    out->duration = av_rescale_q(out->duration, filtered, time_base_);
    done_.push_back(std::move(out));
  }
}

void Filter::Push(AVFrame* frame) {
  const std::string options = frame != nullptr ? SourceOptions(*frame) : "";
  if (options != source_options_) {
    if (!source_options_.empty()) Feed(nullptr);
    source_options_ = options;
    if (frame != nullptr) Build(*frame);
  }
  if (frame != nullptr) Feed(frame);
}

Owned<AVFrame> Filter::Pop() {
  if (done_.empty()) return nullptr;
  Owned<AVFrame> frame = std::move(done_.front());
  done_.pop_front();
  return frame;
}

}  // namespace fathom
