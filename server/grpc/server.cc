#include "server/grpc/server.h"

#include <algorithm>
#include <chrono>
#include <future>

#include <grpcpp/grpcpp.h>

namespace fathom {
namespace {

absl::StatusOr<std::unique_ptr<grpc::Server>> Listen(
    grpc::ServerBuilder& builder, const std::string& address,
    const std::shared_ptr<grpc::ServerCredentials>& credentials, int& port) {
  // gRPC would otherwise share a port that another server holds, silently.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  if (!address.empty()) builder.AddListeningPort(address, credentials, &port);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server != nullptr) return server;
  return absl::UnavailableError(absl::StrCat(
      "can't listen on ", address, ": the port is in use, or this is not a local HOST:PORT"));
}

// Limits the memory that gRPC buffers ahead of the service, and the threads that reflection starts.
void SetQuota(int mib, grpc::ServerBuilder& builder) {
  constexpr int kMaxOwnThreads = 8;
  grpc::ResourceQuota quota;
  quota.Resize(static_cast<size_t>(mib) << 20).SetMaxThreads(kMaxOwnThreads);
  builder.SetResourceQuota(quota);
}

void Configure(const ServerOptions& options, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(options.max_request_mib << 20);
  SetQuota(std::max(options.service.memory_mib, 4 * options.max_request_mib), builder);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
  // Keepalive pings detect a vanished client, so that its reply can be freed.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  if (options.max_connection_seconds > 0) {
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               static_cast<int>(options.max_connection_seconds * 1e3));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  std::unique_ptr<Server> server(new Server(options.service));
  RETURN_IF_ERROR(server->core_.RefreshTokens());
  ASSIGN_OR_RETURN(const auto credentials, ServerTls(options.tls));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  builder.RegisterService(&server->service_);
  Configure(options, builder);
  ASSIGN_OR_RETURN(server->grpc_, Listen(builder, options.listen, credentials, server->port_));
  server->SetReady(false);
  if (!options.probes.empty()) {
    grpc::ServerBuilder probes;
    SetQuota(/*mib=*/32, probes);
    ASSIGN_OR_RETURN(
        server->probes_,
        Listen(probes, options.probes, grpc::InsecureServerCredentials(), server->probes_port_));
    server->SetReady(false);
  }
  server->SetHealth("liveness", true);
  return server;
}

void Server::Stop() {
  if (grpc_ == nullptr || std::exchange(stopped_, true)) return;
  AnnounceStop();
  // Shutdown starts before the drain, so that clients move to another server without being refused.
  const std::future<void> stopped = std::async(std::launch::async, [this] { grpc_->Shutdown(); });
  core_.Drain();
  // The grace period bounds the wait for unread replies and endless streams, such as a health
  // watch.
  if (stopped.wait_for(kStopGrace) != std::future_status::ready)
    grpc_server_cancel_all_calls(grpc_->c_server());
  if (probes_ != nullptr) probes_->Shutdown(std::chrono::system_clock::now());
}

ModelSource::Changes Server::RefreshModel(const std::stop_token& stop) {
  ModelSource::Changes changes = core_.RefreshModel(stop);
  const std::scoped_lock lock(health_mutex_);
  if (changes.swapped && !stopping_) SetReady(true);
  return changes;
}

void Server::AnnounceStop() {
  const std::scoped_lock lock(health_mutex_);
  stopping_ = true;
  SetReady(false);
}

void Server::SetReady(bool ready) {
  ready_ = ready;
  for (const char* service : {"", v1::DepthService::service_full_name()}) SetHealth(service, ready);
}

void Server::SetHealth(const std::string& service, bool serving) {
  for (const grpc::Server* server : {grpc_.get(), probes_.get()}) {
    if (server != nullptr) server->GetHealthCheckService()->SetServingStatus(service, serving);
  }
}

}  // namespace fathom
