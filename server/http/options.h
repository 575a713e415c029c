#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/tls.h"

namespace fathom {

// docs/server.md says what the limits mean.
struct HttpOptions {
  std::string address;               // This is HOST:PORT.
  std::vector<std::string> origins;  // Pages of these other sites may call the API.
  TlsFiles tls;
  int64_t max_body_bytes;
  int64_t memory_bytes;
  double max_connection_seconds;  // Zero means no limit.
  double stall_seconds;
  std::function<bool()> ready;  // Says whether the server has a model, and is not stopping.
};

}  // namespace fathom
