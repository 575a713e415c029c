// fathom-video is `fathom` linked with FFmpeg. `fathom stereo` executes it to convert a video.
#include <malloc.h>

#include <deque>
#include <mutex>

#include "client/cli/command_line.h"
#include "client/video/encoder.h"
#include "client/video/tracks.h"
#include "common/progress.h"
#include "common/run.h"
#include "engine/base/without_ipp.h"

namespace fathom {
namespace {

// Converts one video to stereo. Send() and Receive() run on different threads.
class Conversion {
 public:
  Conversion(const StereoFlags& flags, Layout layout)
      : reader_(flags.input, flags.start_seconds, flags.end_seconds),
        muxer_(flags.out, reader_.file(), reader_.stretch()),
        encoder_(reader_, flags, layout, muxer_),
        tracks_(reader_.file(), reader_.stretch(), muxer_),
        seconds_(std::ceil(reader_.seconds())),
        progress_("Converting, seconds", seconds_) {
    muxer_.Start();
  }

  absl::Status Run(const Context& context, const StereoFlags& flags) {
    v1::StreamSettings settings = context.stream;
    *settings.mutable_each_frame() = StereoRequest(context);
    settings.set_pixel_aspect(av_q2d(reader_.display().pixel_aspect));
    RETURN_IF_ERROR(context.client.Stream(
        settings, [this](v1::StreamDepthRequest& request) { return Send(request); },
        [this](const v1::StreamDepthResponse& reply) { return Receive(reply); }));
    if (frames_ == 0) {
      return absl::InvalidArgumentError(flags.start_seconds > 0
                                            ? "it has no frame between --start and --end"
                                            : "no frame could be decoded");
    }
    encoder_.Finish();
    tracks_.Finish();
    muxer_.Finish(context.outputs);
    progress_.Reach(seconds_);
    PrintStereo(context, flags, first_, frames_);
    const int damaged = reader_.damaged_packets() + tracks_.damaged_packets();
    if (damaged == 0) return absl::OkStatus();
    return absl::DataLossError(
        absl::StrCat("it is damaged in ", damaged,
                     " places, where the result lacks frames, sound or a subtitle"));
  }

 private:
  bool Send(v1::StreamDepthRequest& request) {
    const Owned<AVFrame> frame = reader_.Next([this](AVPacket& packet) { tracks_.Take(packet); });
    if (frame == nullptr) return false;
    const WithoutIpp without_ipp;
    const cv::Size size(frame->width, frame->height);
    const auto plane = [&](int i) { return PlaneOf(*frame, i, size); };
    const cv::Mat3b sent = AllocateBgr(encoder_.eye_size(), *request.mutable_pixels());
    const cv::Mat picture = sent({{}, size});
    cv::merge(std::vector{plane(1), plane(0), plane(2)}, picture);
    if (sent.cols > size.width) sent.col(size.width - 1).copyTo(sent.col(size.width));
    if (sent.rows > size.height) sent.row(size.height - 1).copyTo(sent.row(size.height));
    const std::scoped_lock lock(mutex_);
    timings_.push_back({frame->pts, frame->duration});
    return true;
  }

  absl::Status Receive(const v1::StreamDepthResponse& reply) {
    std::unique_lock lock(mutex_);
    const Timing timing = timings_.front();
    timings_.pop_front();
    lock.unlock();
    ASSIGN_OR_RETURN(const cv::Mat3b picture, PixelsOf(reply.result().stereo()));
    encoder_.Write(picture, timing);
    if (frames_++ == 0) first_ = reply.result();
    if (const int64_t version = reply.result().model_version(); version != first_.model_version()) {
      PrintProblem(absl::StrCat("A new server goes on from frame ", frames_, " with model version ",
                                version));
      first_.set_model_version(version);
    }
    progress_.Reach(reader_.SecondsAt(timing.pts));
    return absl::OkStatus();
  }

  VideoReader reader_;
  Muxer muxer_;
  VideoEncoder encoder_;
  Tracks tracks_;
  const int seconds_;
  Progress progress_;
  std::mutex mutex_;
  std::deque<Timing> timings_;  // Each frame that awaits a reply has one entry.
  int64_t frames_ = 0;
  v1::EstimateDepthResponse first_;
};

absl::Status ConvertVideo(const Context& context, const StereoFlags& flags) {
  av_log_set_level(AV_LOG_FATAL);
  LowerThreadPriority();  // The codecs' many threads must not delay depth estimation.
  return About(flags.input.string(), CatchAs(absl::StatusCode::kInvalidArgument, [&] {
                 return Conversion(flags, LayoutOf(context)).Run(context, flags);
               }));
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  // Limit malloc's arenas. Frames pass between threads, and each thread's own arena would end up
  // retaining a few frames of memory.
  mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe): there is one thread yet.
  return fathom::RunCommandLine(argc, argv, fathom::ConvertVideo);
}
