// TLS from files, for the server and the client alike.
#pragma once

#include <filesystem>
#include <memory>

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>

#include "engine/base/status.h"

namespace fathom {

// PEM files. They are read again every second, so new connections follow a rotation.
struct TlsFiles {
  std::filesystem::path certificate;  // This side's, with any intermediate ones after it.
  std::filesystem::path key;
  std::filesystem::path authority;  // What the other side's certificate must chain to.
};

// With an authority, clients need a certificate too. Without any file, connections are plain.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServerTls(const TlsFiles& files);

// Without an authority, the system's are trusted.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ClientTls(const TlsFiles& files);

}  // namespace fathom
