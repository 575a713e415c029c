// Connects to a server that requires TLS or a token.
#pragma once

#include <string>

#include "client/client.h"
#include "common/tls.h"

namespace fathom {

struct Security {
  bool tls = false;  // Setting `files` or `server_name` also turns TLS on.
  TlsFiles files;
  // The certificate must have this name, if set, instead of the target's host.
  std::string server_name;
  // The first token in this file is sent with each call. Without TLS, the target must be loopback.
  std::filesystem::path token_file;
};

// `target` has the same form as in Client::Connect().
absl::StatusOr<Client> ConnectSecurely(const std::string& target, const Security& security,
                                       ClientOptions options = {});

}  // namespace fathom
