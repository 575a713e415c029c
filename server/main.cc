#include <csignal>

#include <absl/log/globals.h>
#include <absl/log/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <prometheus/exposer.h>

#include "program/flags.h"
#include "program/progress.h"
#include "program/run.h"
#include "server/server.h"

namespace fathom {
namespace {

constexpr timespec kPollInterval{.tv_nsec = 250'000'000};

std::string WithPort(const std::string& address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
}

absl::StatusOr<std::unique_ptr<prometheus::Exposer>> StartExposer(const std::string& address) {
  return About(absl::StrCat("can't serve metrics on ", address),
               CatchAs(absl::StatusCode::kUnavailable,
                       [&]() -> absl::StatusOr<std::unique_ptr<prometheus::Exposer>> {
                         return std::make_unique<prometheus::Exposer>(address, /*num_threads=*/1);
                       }));
}

void Log(const Server& server, const ModelSource::Changes& changes) {
  for (const absl::Status& refusal : changes.refusals)
    LOG(WARNING) << "Refused " << refusal.message();
  if (changes.swapped) LOG(INFO) << "Serving model version " << server.models().Current()->version;
}

absl::Status Serve(const ServerOptions& options, const std::string& metrics_address) {
  absl::SetStderrThreshold(absl::LogSeverity::kInfo);
  // Blocked before any thread starts, so that only the wait below receives them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);

  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Start(options));
  ASSIGN_OR_RETURN(const auto exposer, StartExposer(metrics_address));
  exposer->RegisterCollectable(server->metrics().registry());
  const ModelSource::Changes first = server->RefreshModel();
  if (options.models.empty() && !first.swapped) return first.refusals.front();
  Log(*server, first);
  if (server->models().Current() == nullptr) {
    LOG(WARNING) << "Waiting for a model in " << options.models.string();
  }
  LOG(INFO) << "Listening on " << WithPort(options.listen, server->port()) << " with "
            << options.service.threads << " workers; metrics at http://"
            << WithPort(metrics_address, exposer->GetListeningPorts().front()) << "/metrics";

  while (sigtimedwait(&stop, nullptr, &kPollInterval) < 0) Log(*server, server->RefreshModel());
  LOG(INFO) << "Finishing the accepted requests, then stopping";
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  ServerOptions options{.listen = "127.0.0.1:50051"};
  options.starter.progress = ShowDownload();
  options.starter.on_offline = [](std::string_view why) { LOG(WARNING) << why; };
  std::string metrics_address = "127.0.0.1:9464";
  double max_megapixels = kDefaultMaxPixels / 1e6;
  // gRPC would take a bare number for a host, and the metrics server for a port on every interface.
  const CLI::Validator host_and_port(
      [](const std::string& text) {
        const size_t colon = text.rfind(':');
        return colon != std::string::npos && colon > 0 ? "" : text + " is not HOST:PORT";
      },
      "");
  CLI::App app("Serves depth estimates over gRPC, taking up new model versions as they appear.",
               "fathom-server");
  app.footer("Example: fathom-server --models models --listen 0.0.0.0:50051");
  app.option_defaults()->always_capture_default();
  app.add_option("--models", options.models, "The folder of model versions")
      ->type_name("MODELS")
      ->check(NotEmpty());
  AddBackbone(app, options.starter.backbone, "Without --models, the starter model runs, on this")
      ->excludes("--models");
  app.add_option("--listen", options.listen, "For gRPC; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->check(host_and_port);
  app.add_option("--metrics", metrics_address, "For Prometheus")
      ->type_name("HOST:PORT")
      ->check(host_and_port);
  app.add_option("--threads", options.service.threads, "Workers")->check(Between(1, 1024));
  app.add_option("--queue", options.service.queue_limit, "Requests that may wait for a worker")
      ->check(Between(1, 100'000));
  app.add_option("--max-request-mib", options.max_request_mib, "The largest request")
      ->check(Between(1, 2047));
  app.add_option("--max-megapixels", max_megapixels, "The largest image")
      ->check(Between(1e-6, 500));
  return RunProgram(app, argc, argv, [&] {
    options.service.max_pixels = std::llround(max_megapixels * 1e6);
    return Serve(options, metrics_address);
  });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
