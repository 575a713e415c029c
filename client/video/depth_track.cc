#include "client/video/depth_track.h"

#include "engine/stream/steady.h"

namespace fathom {

DepthTrack::DepthTrack(const Film& film, int64_t skipped) : film_(film), frames_(skipped) {
  if (!film.depth.frames.empty()) return;
  Check(About(film.depth.path.string(), CatchAs(absl::StatusCode::kInvalidArgument, [&] {
                video_.emplace(film.depth.path, film.flags.start_seconds, film.flags.end_seconds);
                return absl::OkStatus();
              })));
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
  if (NextGrey().empty() && frames_ >= film_.depth.frames.size()) return;
  throw std::runtime_error(absl::StrCat(film_.depth.path.string(), " has depth for more than the ",
                                        frames_, " frames to convert"));
}

}  // namespace fathom
