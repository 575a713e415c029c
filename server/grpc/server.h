#pragma once

#include <memory>
#include <mutex>
#include <string>

#include <grpcpp/server.h>

#include "common/tls.h"
#include "server/grpc/depth_service.h"

namespace fathom {

inline constexpr int kDefaultMaxRequestMib = 128;

struct ServerOptions {
  std::string listen;  // HOST:PORT, or empty to be reached from this process alone.
  std::string probes;  // HOST:PORT for health alone, without TLS; or empty.
  TlsFiles tls;

  int max_request_mib = kDefaultMaxRequestMib;
  double max_connection_seconds = 0;  // 0 for no limit.
  ServiceOptions service;
};

// The depth service, with health, on a store of models. The command line embeds one too. Each
// method is called by one thread at a time, but different ones may run at once.
class Server {
 public:
  // It answers UNAVAILABLE until RefreshModel() finds a model.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  // Reports NOT_SERVING, and finishes the requests that were accepted.
  ~Server();

  // Swaps in the highest valid version. `stop` ends a download.
  ModelSource::Changes RefreshModel(const std::stop_token& stop = {});

  // Health reports NOT_SERVING from now on. Requests are still served.
  void AnnounceStop();

  std::shared_ptr<grpc::Channel> InProcessChannel(const grpc::ChannelArguments& arguments) const {
    return grpc_->InProcessChannel(arguments);
  }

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
  int port_ = 0;
  int probes_port_ = 0;
  std::unique_ptr<grpc::Server> grpc_;
  std::unique_ptr<grpc::Server> probes_;
};

}  // namespace fathom
