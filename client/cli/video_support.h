// Declares what the commands need from FFmpeg. Only the program fathom-video supplies it.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/io/results/ledger.h"
#include "engine/own_depth.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

struct Context;

struct VideoFlags {
  double start_seconds = 0;
  double end_seconds = std::numeric_limits<double>::infinity();
  double crf = 18;
  std::string preset = "superfast";
  std::string codec;       // If it is empty, the picture's size and range decide.
  double frame_rate = 30;  // This applies to a sequence of images.
  bool no_stereo_flag = false;
};

// A video file or an animation; or else a folder, with the images that are its frames.
struct Clip {
  fs::path path;
  std::vector<fs::path> frames;
};

// Describes a video to write.
struct Film {
  Clip clip;
  fs::path out;
  VideoFlags flags;
  Origin origin;
  bool grey = false;  // It shows inverse depth, and is not stereo.
  // Holds the user's own depth, as a grey video or as a map for each frame. Its path may be empty.
  Clip depth;
  OwnDepthOptions depth_options;
};

struct FilmReport {
  v1::EstimateDepthResponse first;  // This is empty if nothing was estimated.
  cv::Size size;
  int64_t frames = 0;
  absl::Status damage;  // This is not OK if the film lacks what its source had lost.
};

// The methods throw for a file that can't be read.
class FrameReader {
 public:
  struct Frame {
    cv::Mat3b pixels;  // They are upright sRGB.
    double seconds;
  };

  virtual ~FrameReader() = default;

  virtual std::optional<Frame> Next() = 0;
  virtual double pixel_aspect() const = 0;
  virtual double seconds() const = 0;  // This is 0 if the file does not say.
  virtual absl::Status damage() const = 0;
};

struct VideoSupport {
  std::unique_ptr<FrameReader> (*read)(const fs::path&, const VideoFlags&);
  FilmReport (*write)(const Context&, const Film&);
};

}  // namespace fathom
