#pragma once

#include <memory>
#include <string>

#include <grpcpp/server.h>

#include "proto/tls.h"
#include "server/depth_service.h"

namespace fathom {

inline constexpr int kDefaultMaxRequestMib = 128;

struct ServerOptions {
  ModelOptions models;
  std::string listen;  // HOST:PORT, or empty to be reached from this process alone.
  std::string probes;  // HOST:PORT for health alone, without TLS; or empty.
  TlsFiles tls;
  fs::path token_file;
  int max_request_mib = kDefaultMaxRequestMib;
  double max_connection_seconds = 0;  // 0 for no limit.
  ServiceOptions service;
};

// The depth service, with health, on a store of models. The command line embeds one too. One thread
// calls it.
class Server {
 public:
  // It answers UNAVAILABLE until RefreshModel() finds a model.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  // Reports NOT_SERVING, and finishes the requests that were accepted.
  ~Server();

  // Swaps in the highest valid version.
  ModelSource::Changes RefreshModel();

  absl::Status RefreshTokens() { return tokens_.Refresh(); }

  void CancelStalledCalls() { service_.CancelStalledCalls(); }

  // What health reports. Requests are served either way.
  void SetReady(bool ready);

  std::shared_ptr<grpc::Channel> InProcessChannel(const grpc::ChannelArguments& arguments) const {
    return grpc_->InProcessChannel(arguments);
  }

  int port() const { return port_; }
  int probes_port() const { return probes_port_; }
  const ModelSource& models() const { return models_; }
  const Metrics& metrics() const { return metrics_; }

 private:
  explicit Server(const ServerOptions& options);

  void SetHealth(const std::string& service, bool serving);

  Metrics metrics_;
  ModelSource models_;
  TokenCheck tokens_;
  DepthService service_;
  int port_ = 0;
  int probes_port_ = 0;
  std::unique_ptr<grpc::Server> grpc_;
  std::unique_ptr<grpc::Server> probes_;
};

}  // namespace fathom
