#include <csignal>
#include <thread>

#include <absl/log/globals.h>
#include <absl/log/log.h>
#include <absl/time/time.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <prometheus/exposer.h>
#include <CLI/CLI.hpp>

#include "program/progress.h"
#include "program/run.h"
#include "server/flags.h"

namespace fathom {
namespace {

std::string WithPort(const std::string& address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
}

absl::StatusOr<std::unique_ptr<prometheus::Exposer>> StartExposer(const std::string& address) {
  // A scraper that stalls holds one of the threads, until its time is up.
  const std::vector<std::string> options = {"listening_ports",    address, "num_threads", "4",
                                            "request_timeout_ms", "5000"};
  return About(absl::StrCat("can't serve metrics on ", address),
               CatchAs(absl::StatusCode::kUnavailable,
                       [&]() -> absl::StatusOr<std::unique_ptr<prometheus::Exposer>> {
                         return std::make_unique<prometheus::Exposer>(options);
                       }));
}

void Log(const Server& server, const ModelSource::Changes& changes) {
  for (const absl::Status& refusal : changes.refusals)
    LOG(WARNING) << "Refused " << refusal.message();
  if (changes.swapped) LOG(INFO) << "Serving model version " << server.models().Current()->version;
}

void WatchFilesUntil(const sigset_t& stop, double poll_seconds, Server& server) {
  const timespec interval = absl::ToTimespec(absl::Seconds(poll_seconds));
  GiveWayToOtherThreads();  // Requests come before loading a model.
  absl::Status tokens;
  while (sigtimedwait(&stop, nullptr, &interval) < 0) {
    Log(server, server.RefreshModel());
    server.CancelStalledCalls();
    const absl::Status before = std::exchange(tokens, server.RefreshTokens());
    LOG_IF(WARNING, !tokens.ok() && tokens != before)
        << "Keeping the old tokens: " << tokens.message();
  }
}

absl::Status Serve(const ServerFlags& flags) {
  const ServerOptions& options = flags.server;
  absl::SetStderrThreshold(absl::LogSeverity::kInfo);
  // Blocked before any thread starts, so that only WatchFilesUntil() receives them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);

  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Start(options));
  ASSIGN_OR_RETURN(const auto exposer, StartExposer(flags.metrics));
  exposer->RegisterCollectable(server->metrics().registry());
  const ModelSource::Changes first = server->RefreshModel();
  if (options.models.store.empty() && !first.swapped) return first.refusals.front();
  Log(*server, first);
  LOG_IF(WARNING, !first.swapped) << "Waiting for a model in " << options.models.store.string();
  const auto state = [](const fs::path& file) { return file.empty() ? "off" : "on"; };
  LOG(INFO) << "TLS is " << state(options.tls.certificate) << ", client certificates are "
            << state(options.tls.authority) << ", and tokens are " << state(options.token_file);
  LOG_IF(INFO, !options.probes.empty())
      << "Probes on " << WithPort(options.probes, server->probes_port());
  LOG(INFO) << "Listening on " << WithPort(options.listen, server->port()) << " with "
            << options.service.threads << " workers; metrics at http://"
            << WithPort(flags.metrics, exposer->GetListeningPorts().front()) << "/metrics";

  WatchFilesUntil(stop, flags.poll_seconds, *server);
  server->SetReady(false);
  LOG(INFO) << "Not ready; finishing the accepted requests, then stopping";
  std::this_thread::sleep_for(std::chrono::duration<double>(flags.drain_seconds));
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  ServerFlags flags;
  StarterOptions& starter = flags.server.models.starter;
  starter.progress = ShowDownload();
  starter.on_offline = [](std::string_view why) { LOG(WARNING) << why; };
  CLI::App app("Serves depth estimates over gRPC, taking up new model versions as they appear.",
               "fathom-server");
  app.footer(
      "Every flag can be set in the environment: --max-request-mib as FATHOM_MAX_REQUEST_MIB.\n"
      "Example: fathom-server --models models --listen 0.0.0.0:50051");
  AddServerFlags(app, flags);
  return RunProgram(
      app, argc, argv,
      [&] {
        flags.server.service.max_pixels = std::llround(flags.max_megapixels * 1e6);
        return Serve(flags);
      },
      "FATHOM_");
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
