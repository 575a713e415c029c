// Builds TLS credentials from files, for both the server and the client.
#pragma once

#include <filesystem>
#include <memory>

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <openssl/types.h>

#include "engine/base/status.h"

namespace fathom {

// The paths of PEM files. The files are reloaded every second, so new connections pick up rotated
// certificates.
struct TlsFiles {
  std::filesystem::path certificate;  // This side's certificate, followed by any intermediates.
  std::filesystem::path key;
  std::filesystem::path authority;  // The CA that the peer's certificate must chain to.
};

using TlsContext = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

// Reads the files as they are now, and names any that is unusable.
absl::StatusOr<TlsContext> LoadTls(const TlsFiles& files);

// Returns server credentials. If `authority` is set, clients must present a certificate (mutual
// TLS). If no file is set, connections are unencrypted.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServerTls(const TlsFiles& files);

// Returns client credentials. If `authority` is empty, the system's root certificates are trusted.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ClientTls(const TlsFiles& files);

}  // namespace fathom
