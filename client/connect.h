// Reaching a server that wants TLS or a token.
#pragma once

#include <string>

#include "client/client.h"
#include "common/tls.h"

namespace fathom {

struct Security {
  bool tls = false;  // Any of `files` implies it.
  TlsFiles files;
  std::string server_name;  // That the certificate must bear, if it is not the target's host.
  // Its first token is sent: over TLS, or in the clear to loopback alone.
  std::filesystem::path token_file;
};

// `target` is as for Client::Connect().
absl::StatusOr<Client> ConnectSecurely(const std::string& target, const Security& security,
                                       ClientOptions options = {});

}  // namespace fathom
