#pragma once

#include <string>
#include <vector>

#include "common/request_flags.h"
#include "server/grpc/server.h"

namespace CLI {
class App;
}  // namespace CLI

namespace fathom {

struct ServerFlags {
  ServerFlags() {
    server.service.models.warm = true;
    server.service.models.max_first_stall_seconds = 10;
    server.listen = "127.0.0.1:50051";
    server.max_connection_seconds = 300;
  }

  ServerOptions server;
  CameraFlags camera;  // This is the default, for requests that give none.
  std::string metrics = "127.0.0.1:9464";
  std::string http;  // If this is empty, HTTP is off.
  std::vector<std::string> http_origins;
  double max_megapixels = kDefaultMaxPixels / 1e6;
  double drain_seconds = 0;
  double poll_seconds = 0.25;
};

void AddServerFlags(CLI::App& app, ServerFlags& flags);

}  // namespace fathom
