#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "client/cli/video_support.h"
#include "client/client.h"
#include "engine/base/files.h"
#include "engine/base/given_camera.h"
#include "engine/io/results/outputs.h"

namespace fathom {

// Holds the state that every subcommand uses.
struct Context {
  Client client;
  v1::EstimateDepthRequest request;  // Every field is set except the image.
  v1::StreamSettings stream;         // This holds the flags for video.
  GivenCamera camera;                // This is the camera of the flags, which `request` holds too.
  v1::GetModelInfoResponse model;
  fs::path models;  // This is empty for a remote server or the starter model.
  bool json;
  Outputs& outputs;
  const VideoSupport* video;  // This is null in a program without FFmpeg.
  int threads;                // This is as in EstimateOptions.

  // Each of these fails, naming the program that is needed, if `video` is null.
  absl::StatusOr<std::unique_ptr<FrameReader>> ReadVideo(const fs::path& path,
                                                         const VideoFlags& flags) const;
  absl::StatusOr<FilmReport> WriteFilm(const Film& film) const;

  // Returns `request` for the depth of `image` at its own size.
  v1::EstimateDepthRequest FullSizeRequest(std::string image) const;

  // Returns the camera that the service assigns to an image, when a request gives it `given`.
  absl::StatusOr<Camera> CameraInUse(const GivenCamera& given, const Camera& own) const;
};

// Returns how many requests to keep in flight, so that the workers stay busy during file I/O.
int BatchConcurrency();

// Prints one line to standard output in a single write. JSON can't hold a string that is not UTF-8,
// so such a value is made Printable(), and its exact bytes are added under "<key>_base64".
void PrintJson(const nlohmann::ordered_json& json);

}  // namespace fathom
