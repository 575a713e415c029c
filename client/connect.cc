#include "client/connect.h"

#include <algorithm>
#include <regex>

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <grpcpp/create_channel.h>

#include "engine/base/bearer_tokens.h"

namespace fathom {
namespace {

bool IsLoopback(const std::string& target) {
  static const std::regex kLoopback(R"(((127(\.\d+){3}|localhost|\[::1\]):\d+(,|$))+|unix:.*)");
  return std::regex_match(target, kLoopback);
}

Client Open(const std::string& target, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
            const std::string& server_name, const ClientOptions& options) {
  grpc::ChannelArguments arguments = Client::ChannelArguments();
  // CANCELLED is retried because a stopping server cancels the calls that reach it at that moment.
  arguments.SetServiceConfigJSON(R"({
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [{
      "name": [{"service": "fathom.v1.DepthService", "method": "EstimateDepth"},
               {"service": "fathom.v1.DepthService", "method": "GetModelInfo"}],
      "retryPolicy": {"maxAttempts": 5, "initialBackoff": "0.05s", "maxBackoff": "1s",
                      "backoffMultiplier": 2, "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"]}}]})");
  // By default, a request of over 256 KiB is never retried.
  arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, std::numeric_limits<int>::max());
  // Keepalive pings detect a machine that vanished without closing its connections.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 5000);
  // DNS is resolved often, because Kubernetes pods come and go in seconds.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  if (IsLoopback(target)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!server_name.empty()) arguments.SetSslTargetNameOverride(server_name);
  const bool listed = absl::StrContains(target, ',') && !target.starts_with("ipv");
  const std::string uri =
      listed ? "ipv4:" + absl::StrReplaceAll(target, {{"localhost", "127.0.0.1"}}) : target;
  return {grpc::CreateCustomChannel(uri, credentials, arguments), options};
}

}  // namespace

Client Client::Connect(const std::string& target, const ClientOptions& options) {
  return Open(target, grpc::InsecureChannelCredentials(), "", options);
}

absl::StatusOr<Client> ConnectSecurely(const std::string& target, const Security& security,
                                       ClientOptions options) {
  const TlsFiles& files = security.files;
  const bool tls = security.tls || !security.server_name.empty() || !files.authority.empty() ||
                   !files.certificate.empty() || !files.key.empty();
  const bool from_file = !security.token_file.empty();
  if (from_file || !options.bearer_token.empty()) {
    if (!tls && !IsLoopback(target)) {
      return absl::InvalidArgumentError(
          "a token would cross the network in the clear; use TLS (--tls)");
    }
    ASSIGN_OR_RETURN(
        const std::vector<std::string> tokens,
        from_file ? ReadTokens(security.token_file) : ParseTokens(options.bearer_token));
    options.bearer_token = tokens.front();
  }
  if (!tls) return Client::Connect(target, options);
  ASSIGN_OR_RETURN(const auto credentials, ClientTls(files));
  return Open(target, credentials, security.server_name, options);
}

}  // namespace fathom
