#include "server/server.h"

#include <chrono>

#include <grpcpp/grpcpp.h>

namespace fathom {

Server::Server(const ServerOptions& options)
    : models_(options.models, options.starter), service_(options.service, models_, metrics_) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  std::unique_ptr<Server> server(new Server(options));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  builder.RegisterService(&server->service_);
  builder.SetMaxReceiveMessageSize(options.max_request_mib << 20);
  // gRPC would otherwise share a port that another server holds, silently.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  if (!options.listen.empty()) {
    builder.AddListeningPort(options.listen, grpc::InsecureServerCredentials(), &server->port_);
  }
  server->grpc_ = builder.BuildAndStart();
  if (server->grpc_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("can't listen on ", options.listen,
                     ": the port is in use, or this is not a local HOST:PORT"));
  }
  server->SetServing(false);
  return server;
}

Server::~Server() {
  if (grpc_ == nullptr) return;
  // The limit is for streams that never end by themselves, such as a health watch.
  constexpr std::chrono::seconds kGrace(10);
  grpc_->GetHealthCheckService()->Shutdown();
  grpc_->Shutdown(std::chrono::system_clock::now() + kGrace);
}

ModelSource::Changes Server::RefreshModel() {
  ModelSource::Changes changes = models_.Refresh();
  metrics_.ModelsRefused(changes.refusals.size());
  if (changes.swapped) {
    metrics_.ModelLoaded(models_.Current()->version);
    SetServing(true);
  }
  return changes;
}

void Server::SetServing(bool serving) {
  for (const char* name : {"", v1::DepthService::service_full_name()}) {
    grpc_->GetHealthCheckService()->SetServingStatus(name, serving);
  }
}

}  // namespace fathom
