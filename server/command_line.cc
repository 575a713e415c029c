#include "server/command_line.h"

#include <csignal>
#include <thread>

#include <absl/cleanup/cleanup.h>
#include <absl/log/globals.h>
#include <absl/log/log.h>
#include <absl/time/time.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <prometheus/exposer.h>
#include <CLI/CLI.hpp>

#include "common/progress.h"
#include "common/run.h"
#include "engine/base/sleep.h"
#include "server/core/store_diagnosis.h"
#include "server/flags.h"
#include "server/http/server.h"

namespace fathom {
namespace {

std::string WithPort(const std::string& address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
}

absl::StatusOr<std::unique_ptr<prometheus::Exposer>> StartExposer(const std::string& address) {
  // A stalled scraper holds one of the threads until its request times out.
  const std::vector<std::string> options = {"listening_ports",    address, "num_threads", "4",
                                            "request_timeout_ms", "5000"};
  return About(absl::StrCat("can't serve metrics on ", address),
               CatchAs(absl::StatusCode::kUnavailable,
                       [&]() -> absl::StatusOr<std::unique_ptr<prometheus::Exposer>> {
                         return std::make_unique<prometheus::Exposer>(options);
                       }));
}

// Returns null if HTTP is off.
absl::StatusOr<std::unique_ptr<HttpServer>> StartHttp(const ServerFlags& flags, Server& server) {
  if (flags.http.empty()) return nullptr;
  const ServerOptions& options = flags.server;
  return HttpServer::Start({.address = flags.http,
                            .origins = flags.http_origins,
                            .tls = options.tls,
                            .max_body_bytes = int64_t{options.max_request_mib} << 20,
                            .memory_bytes = int64_t{options.service.memory_mib} << 20,
                            .max_connection_seconds = options.max_connection_seconds,
                            .stall_seconds = options.service.stall_seconds,
                            .ready = [&server] { return server.ready(); }},
                           server.core());
}

void Log(Server& server, const ModelSource::Changes& changes) {
  for (const absl::Status& refusal : changes.refusals)
    LOG(WARNING) << "Refused " << refusal.message();
  if (!changes.swapped) return;
  const std::shared_ptr<const Model> model = server.core().CurrentModel().value();
  LOG(INFO) << "Serving model version " << model->version << ", by default with `"
            << Name(MethodsOf(*model).back()) << "`";
}

// Signals and tokens each have a thread of their own, so that neither waits for a model to load.
std::jthread WatchSignals(const sigset_t& signals, Server& server, std::stop_source& stop) {
  return RunEvery(0, [&signals, &server, &stop] {
    const timespec interval = absl::ToTimespec(absl::Milliseconds(100));
    if (sigtimedwait(&signals, nullptr, &interval) < 0) return;
    server.AnnounceStop();
    LOG(INFO) << "Not ready; finishing the accepted requests, then stopping";
    stop.request_stop();
  });
}

std::jthread WatchTokens(double poll_seconds, Server& server) {
  return RunEvery(poll_seconds, [&server, last = absl::OkStatus()]() mutable {
    const absl::Status before = std::exchange(
        last, CatchAs(absl::StatusCode::kInternal, [&] { return server.core().RefreshTokens(); }));
    LOG_IF(WARNING, !last.ok() && last != before) << "Keeping the old tokens: " << last.message();
  });
}

// Fails unless a model loads, or a training may still add a model to the store.
absl::Status LoadFirstModel(const fs::path& store, Server& server, const std::stop_token& stop) {
  const ModelSource::Changes first = server.RefreshModel(stop);
  if (first.swapped) {
    Log(server, first);
    return absl::OkStatus();
  }
  if (store.empty()) return first.refusals.front();
  absl::Status why = WhyNoVersion(store);
  if (absl::IsInvalidArgument(why)) return why;
  Log(server, first);
  LOG(WARNING) << "Waiting for a model; "
               << (first.refusals.empty() ? std::string(why.message())
                                          : store.string() + " holds no valid one");
  return absl::OkStatus();
}

void WatchModels(double poll_seconds, Server& server, const std::stop_token& stop) {
  LowerThreadPriority();  // Requests come before loading a model.
  while (SleepUnlessStopped(poll_seconds, stop)) {
    const absl::Status looked = CatchAs(absl::StatusCode::kInternal, [&] {
      Log(server, server.RefreshModel(stop));
      return absl::OkStatus();
    });
    LOG_IF(WARNING, !looked.ok()) << "Could not look for models: " << looked.message();
  }
}

absl::Status Serve(const ServerFlags& flags) {
  const ServerOptions& options = flags.server;
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kInfo);
  // The signals are blocked before any thread starts, so that only WatchSignals() receives them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Start(options));
  ASSIGN_OR_RETURN(const std::unique_ptr<HttpServer> http, StartHttp(flags, *server));
  // Both transports stop together, and the HTTP server then waits for its last replies to be read.
  const absl::Cleanup finish = [&] {
    if (http != nullptr) http->StopAccepting();
    server->Stop();
  };
  ASSIGN_OR_RETURN(const auto exposer, StartExposer(flags.metrics));
  exposer->RegisterCollectable(server->core().metrics().registry());
  std::stop_source stop;
  const std::jthread signal_watcher = WatchSignals(signals, *server, stop);
  const std::jthread token_watcher = WatchTokens(flags.poll_seconds, *server);
  RETURN_IF_ERROR(LoadFirstModel(options.service.models.store, *server, stop.get_token()));
  const auto state = [](const fs::path& file) { return file.empty() ? "off" : "on"; };
  LOG(INFO) << "TLS is " << state(options.tls.certificate) << ", client certificates are "
            << state(options.tls.authority) << ", and tokens are "
            << state(options.service.token_file);
  LOG_IF(INFO, !options.probes.empty())
      << "Probes on " << WithPort(options.probes, server->probes_port());
  LOG_IF(INFO, http != nullptr) << "HTTP API and page at "
                                << (options.tls.certificate.empty() ? "http://" : "https://")
                                << WithPort(flags.http, http->port()) << "/";
  LOG(INFO) << "Listening on " << WithPort(options.listen, server->port()) << " with "
            << options.service.threads << " workers; metrics at http://"
            << WithPort(flags.metrics, exposer->GetListeningPorts().front()) << "/metrics";

  WatchModels(flags.poll_seconds, *server, stop.get_token());
  std::this_thread::sleep_for(std::chrono::duration<double>(flags.drain_seconds));
  return absl::OkStatus();
}

}  // namespace

int RunServer(int argc, char** argv) {
  ServerFlags flags;
  StarterOptions& starter = flags.server.service.models.starter;
  starter.progress = ShowDownload();
  starter.on_offline = [](std::string_view why) {
    LOG(WARNING) << why << ". The server will keep trying.";
  };
  CLI::App app(
      "Serves depth estimates over gRPC and HTTP, taking up new model versions as they appear.",
      "fathom-server");
  app.footer(
      "Every flag can be set in the environment: --max-request-mib as FATHOM_MAX_REQUEST_MIB.\n"
      "Example: fathom-server --models models --listen 0.0.0.0:50051");
  AddServerFlags(app, flags);
  return RunProgram(
      app, argc, argv,
      [&]() -> absl::Status {
        EstimateOptions& defaults = flags.server.service.defaults;
        ASSIGN_OR_RETURN(const GivenCamera camera, flags.camera.Read());
        defaults.fov_degrees = camera.fov_degrees;
        defaults.calibration = camera.calibration;
        defaults.max_pixels = std::llround(flags.max_megapixels * 1e6);
        return Serve(flags);
      },
      "FATHOM_");
}

}  // namespace fathom
