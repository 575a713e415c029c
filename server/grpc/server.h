#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include <grpcpp/server.h>

#include "common/tls.h"
#include "server/grpc/depth_service.h"

namespace fathom {

inline constexpr int kDefaultMaxRequestMib = 128;

struct ServerOptions {
  std::string listen;  // This is HOST:PORT, or empty for in-process calls only.
  std::string probes;  // If set, this HOST:PORT serves only health checks, without TLS.
  TlsFiles tls;

  int max_request_mib = kDefaultMaxRequestMib;
  double max_connection_seconds = 0;  // Zero means no limit.
  ServiceOptions service;
};

// Serves the depth and health services over gRPC, from a store of models. The command line also
// embeds a Server. Only one thread at a time may call each method, but different methods may run at
// once.
class Server {
 public:
  // The server answers UNAVAILABLE until RefreshModel() finds a model.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  ~Server() { Stop(); }

  // Swaps in the highest valid version. `stop` cancels a download.
  ModelSource::Changes RefreshModel(const std::stop_token& stop = {});

  // Health reports NOT_SERVING from now on. Requests are still served.
  void AnnounceStop();

  // Reports NOT_SERVING, and finishes the requests that were accepted.
  void Stop();

  std::shared_ptr<grpc::Channel> InProcessChannel(const grpc::ChannelArguments& arguments) const {
    return grpc_->InProcessChannel(arguments);
  }

  bool ready() const { return ready_; }
  int port() const { return port_; }
  int probes_port() const { return probes_port_; }
  Service& core() { return core_; }

 private:
  explicit Server(const ServiceOptions& options) : core_(options) {}

  void SetReady(bool ready);
  void SetHealth(const std::string& service, bool serving);

  Service core_;
  DepthService service_{core_};
  std::mutex health_mutex_;
  bool stopping_ = false;
  bool stopped_ = false;
  std::atomic<bool> ready_ = false;
  int port_ = 0;
  int probes_port_ = 0;
  std::unique_ptr<grpc::Server> grpc_;
  std::unique_ptr<grpc::Server> probes_;
};

}  // namespace fathom
