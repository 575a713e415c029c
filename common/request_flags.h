// Turns the options of a request into command-line flags.
#pragma once

#include <string_view>

#include "engine/base/files.h"
#include "engine/base/given_camera.h"
#include "fathom/v1/depth.pb.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace fathom {

// `name` is that of one of RequestOptions(), whose value is not a file.
CLI::Option* AddRequestFlag(CLI::App& app, std::string_view name, v1::StreamSettings& settings);

// Holds --fov, --intrinsics and --camera, of which a command takes at most one.
struct CameraFlags {
  v1::StreamSettings given;
  fs::path file;

  absl::StatusOr<GivenCamera> Read() const;
};

void AddCamera(CLI::App& app, CameraFlags& flags);

}  // namespace fathom
