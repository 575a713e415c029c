// Reads a video's frames by number. Only fathom-video links FFmpeg, so one such process decodes for
// all of this process's videos.
//
// `fathom-video frames` answers requests on its standard input until that is closed:
//   request  "FRAME EXTENSION PATH" and a null byte, where a FRAME of -1 asks for the key frames
//   reply    a FrameReply, and then the picture in the extension's format, a byte for each frame
//            that is 1 for a key frame, or an error's text
#pragma once

#include <cstdint>
#include <memory>

#include <opencv2/core.hpp>

#include "engine/base/files.h"

namespace fathom {

inline constexpr std::string_view kFramesCommand = "frames";

struct FrameReply {
  int32_t frames;  // The video's number of frames, or -1 for an error.
  int32_t width;
  int32_t height;
  int32_t bytes;
};

class FrameDecoder;

// Thread-safe. Reading frames in order is the quickest way.
class VideoFrames {
 public:
  // With `cache`, each frame that is read is kept as a JPEG in a nameless temporary file.
  static absl::StatusOr<std::shared_ptr<VideoFrames>> Open(const fs::path& video, bool cache);

  int count() const { return about_.frames; }
  bool IsKeyFrame(int frame) const { return is_key_.at(frame) != 0; }
  cv::Size size() const { return {about_.width, about_.height}; }

  // Returns the frame as an encoded image.
  absl::StatusOr<std::string> Read(int frame) const;

 private:
  std::shared_ptr<FrameDecoder> decoder_;
  fs::path video_;
  bool cache_ = false;
  FrameReply about_{};
  std::string is_key_;
};

}  // namespace fathom
