#pragma once

#include <memory>

#include "server/core/service.h"
#include "server/http/options.h"

namespace fathom {

// Serves the HTTP API and the try-it page from the service core, which must outlive this object.
// One thread does all the reading and writing, so a connection that waits costs only memory.
class HttpServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(HttpOptions options, Service& service);

  // Waits until the responses to all accepted requests have been read, or their grace has run out.
  virtual ~HttpServer() = default;

  // Closes the port and the idle connections, and returns at once.
  virtual void StopAccepting() = 0;

  virtual int port() const = 0;
};

}  // namespace fathom
