#pragma once

#include <memory>
#include <string>

#include <grpcpp/server.h>

#include "server/depth_service.h"

namespace fathom {

inline constexpr int kDefaultMaxRequestMib = 128;

struct ServerOptions {
  fs::path models;  // Empty for the starter model.
  StarterOptions starter;
  std::string listen;  // HOST:PORT, or empty to be reached from this process alone.
  int max_request_mib = kDefaultMaxRequestMib;
  ServiceOptions service;
};

// The depth service, with health, on a store of models. The command line embeds one too.
class Server {
 public:
  // It answers UNAVAILABLE until RefreshModel() finds a model.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  // Reports NOT_SERVING, and finishes the requests that were accepted.
  ~Server();

  // Swaps in the highest valid version. One thread calls it.
  ModelSource::Changes RefreshModel();

  std::shared_ptr<grpc::Channel> InProcessChannel(const grpc::ChannelArguments& arguments) const {
    return grpc_->InProcessChannel(arguments);
  }

  int port() const { return port_; }
  const ModelSource& models() const { return models_; }
  const Metrics& metrics() const { return metrics_; }

 private:
  explicit Server(const ServerOptions& options);

  void SetServing(bool serving);

  Metrics metrics_;
  ModelSource models_;
  DepthService service_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> grpc_;
};

}  // namespace fathom
