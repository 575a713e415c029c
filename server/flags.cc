#include "server/flags.h"

#include "common/flags.h"

namespace fathom {
namespace {

void AddAddress(CLI::App& app, const std::string& name, std::string& address,
                const std::string& help) {
  // A bare number would mean a host to gRPC, and a port on every interface to the metrics server.
  app.add_option(name, address, help)->type_name("HOST:PORT")->check([](const std::string& text) {
    const size_t colon = text.rfind(':');
    return colon != std::string::npos && colon > 0 ? "" : text + " is not HOST:PORT";
  });
}

void AddLimits(CLI::App& app, ServerFlags& flags) {
  ServiceOptions& service = flags.server.service;
  app.add_option("--threads", service.threads, "Workers; a lone request spreads over as many cores")
      ->check(Between(1, kMaxThreads));
  app.add_option("--queue", service.queue_limit, "Requests that may wait for a worker")
      ->check(Between(1, 100'000));
  app.add_option("--memory-mib", service.memory_mib, "What admitted requests may need together")
      ->check(Between(1, 1e7));
  app.add_option("--max-request-mib", flags.server.max_request_mib, "The largest request")
      ->check(Between(1, 2047));
  app.add_option("--max-megapixels", flags.max_megapixels, "The largest image")
      ->check(Between(1e-6, 500));
  app.add_option("--max-connection-seconds", flags.server.max_connection_seconds,
                 "Then clients connect anew, and find new replicas; 0 for never")
      ->check(Between(0, 1e6));
  app.add_option("--stall-seconds", service.stall_seconds,
                 "Then an unread reply or an idle stream is cancelled")
      ->check(Between(0.001, 1e6));
  app.add_option("--drain-seconds", flags.drain_seconds,
                 "After SIGTERM, how long to go on serving while not ready")
      ->check(Between(0, 3600));
}

}  // namespace

void AddServerFlags(CLI::App& app, ServerFlags& flags) {
  ServerOptions& server = flags.server;
  app.option_defaults()->always_capture_default();
  AddPath(app, "--models", server.service.models.store, "The folder of model versions")
      ->type_name("MODELS");
  AddBackbone(app, server.service.models.starter.backbone,
              "Without --models, the starter model runs, on this");
  AddCamera(app, flags.camera);
  app.add_flag("--same-camera", server.service.defaults.presume_same_camera,
               "Images that give no lens are from the camera that the model was trained on");
  app.add_option("--poll-seconds", flags.poll_seconds,
                 "How often to look for new models and tokens")
      ->check(Between(0.001, 86'400));
  AddAddress(app, "--listen", server.listen, "For gRPC; port 0 takes a free one");
  AddAddress(app, "--http", flags.http, "For the HTTP API and the try-it page");
  app.add_option("--http-origins", flags.http_origins,
                 "Other sites whose pages may call the HTTP API, with commas between")
      ->type_name("https://HOST[:PORT]")
      ->default_str("")
      ->delimiter(',')
      ->needs("--http");
  AddAddress(app, "--metrics", flags.metrics, "For Prometheus");
  AddAddress(app, "--probes", server.probes, "For gRPC health checks alone, without TLS");
  AddLimits(app, flags);
  CLI::Option* certificate = AddTlsCertFlags(app, server.tls.certificate, server.tls.key);
  AddPath(app, "--tls-client-ca", server.tls.authority,
          "Require a client certificate from this authority")
      ->needs(certificate);
  AddPath(app, "--token-file", server.service.token_file, "Require one of these bearer tokens");
}

}  // namespace fathom
