// Defines the command-line flags of the subcommands of `fathom`.
#pragma once

#include <string>

#include "client/cli/commands.h"
#include "client/connect.h"
#include "common/request_flags.h"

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
  int threads = 0;  // 0 stands for one on each CPU.
  double timeout_seconds = 120;
  v1::StreamSettings options;  // This has every option of a request but the camera and the hint.
  CameraFlags camera;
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
