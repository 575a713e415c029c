#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include <boost/asio/ip/tcp.hpp>

#include "server/http/options.h"
#include "server/http/routes.h"

namespace fathom {

// This is what a server's connections share. Only the server's thread may use it.
struct HttpContext {
  const HttpOptions& options;
  Service& service;
  const Routes& routes;
  // A connection calls this when the body that it is reading has grown by `bytes`, or is released.
  std::function<void(int64_t bytes)> count_upload;
  bool stopping = false;
};

// Serves the requests of one client, one after another, without ever blocking the server's thread.
// Only that thread may call its methods.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;

  // The connection lives until it has ended. `tls` is null for plain HTTP.
  static std::shared_ptr<Connection> Start(boost::asio::ip::tcp::socket socket, SSL_CTX* tls,
                                           HttpContext& context);
  virtual ~Connection() = default;

  // Returns when the client began its present delay, or max() while the service has the request.
  virtual Clock::time_point waiting_since() const = 0;
  // Returns the size of the body so far, while it is arriving.
  virtual int64_t upload_bytes() const = 0;

  virtual void CloseIfOverdue() = 0;
  virtual void Close() = 0;
  // Gives up on the arriving body, and tells the client that the server is busy.
  virtual void RefuseUpload() = 0;
  // Closes an idle connection. Any other gets kStopGrace to send its request or read its response.
  virtual void BeginStop() = 0;
};

}  // namespace fathom
