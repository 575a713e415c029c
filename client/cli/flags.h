// Defines the command-line flags of the subcommands of `fathom`.
#pragma once

#include <optional>
#include <string>

#include "client/cli/commands.h"
#include "client/connect.h"
#include "common/camera_flags.h"
#include "engine/model/method.h"

namespace CLI {
class App;
}  // namespace CLI

namespace fathom {

// Every subcommand takes these flags.
struct CommonFlags {
  std::string server;
  fs::path models;
  std::string backbone;
  Security security;
  double timeout_seconds = 120;
  std::optional<Method> method;
  std::optional<Quality> quality;  // The default depends on the subcommand.
  CameraFlags camera;
  Measurements measurements;  // These apply to every image, and have no map.
  bool same_camera = false;
  bool uncertainty = false;
  bool json = false;
  bool overwrite = false;
};

struct CommandFlags {
  CommonFlags common;
  EstimateFlags estimate;
  StereoFlags stereo;
  EvalFlags eval;
  LoadFlags load;
};

void AddCommands(CLI::App& app, CommandFlags& flags);

}  // namespace fathom
