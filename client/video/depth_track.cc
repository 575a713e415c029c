#include "client/video/depth_track.h"

#include "engine/stream/steady.h"

namespace fathom {

// Depth may cover the whole source, or only what is converted. Its length tells which.
DepthTrack::DepthTrack(const Film& film, const VideoReader& source, int64_t skipped)
    : film_(film), frames_(skipped) {
  const VideoFlags& flags = film.flags;
  double seconds = film.depth.frames.size() / av_q2d(source.video().avg_frame_rate);
  if (film.depth.frames.empty()) {
    Check(About(film.depth.path.string(), CatchAs(absl::StatusCode::kInvalidArgument, [&] {
                  seconds =
                      video_.emplace(film.depth.path, 0, flags.end_seconds).file().duration / 1e6;
                  return absl::OkStatus();
                })));
  }
  const double misfit = std::abs(seconds - source.seconds());
  if (video_ && flags.start_seconds > 0 &&
      std::abs(seconds - source.file().duration / 1e6) < std::min(misfit, 0.25)) {
    video_.emplace(film.depth.path, flags.start_seconds, flags.end_seconds);
  } else if (flags.start_seconds > 0 && misfit > 0.25 + source.seconds() / 10) {
    throw std::runtime_error(
        absl::StrCat(film.depth.path.string(), " does not cover just the frames from --start on"));
  }
  for (int64_t i = 0; i < skipped; ++i) NextGrey();
}

// Returns an empty matrix after the last frame.
cv::Mat DepthTrack::NextGrey() {
  cv::Mat grey;
  const Owned<AVFrame> frame = video_ ? video_->Next([](AVPacket&) {}) : nullptr;
  if (frame != nullptr) MergePlanes(*frame, grey);
  return grey;
}

Scene DepthTrack::Next(const cv::Mat3b& image) {
  const Image frame{image, {image.size()}};
  const cv::Mat grey = NextGrey();
  if (grey.empty() && frames_ >= film_.depth.frames.size()) {
    throw std::runtime_error(absl::StrCat(
        film_.depth.path.string(), " has depth for only ", frames_,
        " of its frames; a video needs a grey video, or a folder with a map for each frame"));
  }
  const fs::path& path = video_ ? film_.depth.path : film_.depth.frames[frames_];
  absl::StatusOr<Scene> scene =
      About(path.string(),
            video_ ? SceneWithDepth(frame, grey, {.grey = true})
                   : SceneWithDepthFile(frame, OrThrow(ReadFile(path)), film_.depth_options));
  Scene next = OrThrow(std::move(scene));
  range_ = next.range = SteadyRange(next.range, range_.value_or(next.range), ++frames_);
  return next;
}

void DepthTrack::Finish() {
  const bool cut_short = film_.flags.start_seconds == 0 && std::isfinite(film_.flags.end_seconds);
  if (cut_short || (NextGrey().empty() && frames_ >= film_.depth.frames.size())) return;
  throw std::runtime_error(absl::StrCat(film_.depth.path.string(), " has depth for more than the ",
                                        frames_, " frames to convert"));
}

}  // namespace fathom
