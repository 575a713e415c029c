#include "common/tls.h"

#include <openssl/ssl.h>

#include "engine/base/files.h"

namespace fathom {
namespace {

namespace tls = grpc::experimental;

constexpr int kRefreshSeconds = 1;

// One watcher has all the files. With two, gRPC logs an error for the files that each one lacks.
auto Watch(const TlsFiles& files) {
  return std::make_shared<tls::FileWatcherCertificateProvider>(files.key, files.certificate,
                                                               files.authority, kRefreshSeconds);
}

}  // namespace

absl::StatusOr<TlsContext> LoadTls(const TlsFiles& files) {
  for (const fs::path& file : {files.certificate, files.key, files.authority}) {
    if (!file.empty()) RETURN_IF_ERROR(ReadFile(file).status());
  }
  TlsContext context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  // Keeps OpenSSL from prompting for the password of an encrypted key.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  const auto refuse = [](const fs::path& file, std::string_view wanted) {
    return absl::InvalidArgumentError(absl::StrCat("'", file.string(), "' is not ", wanted));
  };
  if (!files.authority.empty() &&
      SSL_CTX_load_verify_file(context.get(), files.authority.c_str()) != 1) {
    return refuse(files.authority, "a PEM certificate");
  }
  if (files.certificate.empty() && files.key.empty()) return context;
  if (SSL_CTX_use_certificate_chain_file(context.get(), files.certificate.c_str()) != 1) {
    return refuse(files.certificate, "a PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return refuse(files.key, "the certificate's key, in PEM and without a password");
  }
  return context;
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ServerTls(const TlsFiles& files) {
  if (files.certificate.empty() && files.key.empty()) {
    if (!files.authority.empty())
      return absl::InvalidArgumentError("mutual TLS needs a certificate");
    return grpc::InsecureServerCredentials();
  }
  // gRPC would start with unusable files, and then fail every handshake.
  RETURN_IF_ERROR(LoadTls(files).status());
  const auto watcher = Watch(files);
  ASSIGN_OR_RETURN(auto options, tls::TlsServerCredentialsOptions::Create(watcher));
  if (!files.authority.empty()) {
    options.set_root_certificate_provider(watcher);
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(options);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ClientTls(const TlsFiles& files) {
  RETURN_IF_ERROR(LoadTls(files).status());
  tls::TlsChannelCredentialsOptions options;
  if (files.authority.empty() && files.certificate.empty()) return tls::TlsCredentials(options);
  const auto watcher = Watch(files);
  if (!files.authority.empty()) options.set_root_certificate_provider(watcher);
  if (!files.certificate.empty()) options.set_identity_certificate_provider(watcher);
  return tls::TlsCredentials(options);
}

}  // namespace fathom
