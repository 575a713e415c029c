#include "server/http/server.h"

#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include <absl/log/log.h>
#include <absl/strings/strip.h>
#include <openssl/ssl.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "server/http/connection.h"

namespace fathom {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = Connection::Clock;

constexpr std::chrono::milliseconds kSweepInterval(100);

// Half of the process's file descriptors are left for gRPC and for loading models.
size_t MaxConnections() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::min<size_t>(files.rlim_cur / 2, 4096);
}

absl::StatusOr<TlsContext> LoadServerTls(const TlsFiles& files) {
  if (files.certificate.empty()) return TlsContext(nullptr, SSL_CTX_free);
  ASSIGN_OR_RETURN(TlsContext context, LoadTls(files));
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // A resumed session would skip the check of the client's certificate against a new authority.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  if (!files.authority.empty())
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return context;
}

class AsioServer final : public HttpServer {
 public:
  AsioServer(HttpOptions options, Service& service)
      : options_(std::move(options)), service_(service) {}

  ~AsioServer() override { StopAccepting(); }

  absl::Status Listen() {
    ASSIGN_OR_RETURN(tls_, LoadServerTls(options_.tls));
    RETURN_IF_ERROR(About("can't serve HTTP on " + options_.address,
                          CatchAs(absl::StatusCode::kUnavailable, [this] { return Bind(); })));
    port_ = acceptor_.local_endpoint().port();
    ASSIGN_OR_RETURN(Origins origins,
                     About("--http-origins", Origins::Make(options_.origins, tls_ != nullptr)));
    routes_ = std::make_unique<Routes>(service_, std::move(origins), options_.ready);
    context_ = std::make_unique<HttpContext>(options_, service_, *routes_,
                                             [this](int64_t bytes) { CountUpload(bytes); });
    Accept();
    Sweep();
    thread_ = std::jthread([this] { io_.run(); });
    return absl::OkStatus();
  }

  void StopAccepting() override {
    asio::post(io_, [this] {
      if (std::exchange(context_->stopping, true)) return;
      acceptor_.close();
      for (const auto& connection : Connections()) connection->BeginStop();
    });
  }

  int port() const override { return port_; }

 private:
  absl::Status Bind() {
    const std::string_view address = options_.address;
    const size_t colon = address.rfind(':');
    const std::string_view host =
        absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]");
    int port = 0;
    if (!absl::SimpleAtoi(address.substr(colon + 1), &port)) port = -1;
    RETURN_IF_ERROR(CheckRange("the port", port, 0, 65535));
    const auto found = tcp::resolver(io_).resolve(host, absl::StrCat(port));
    acceptor_ = tcp::acceptor(io_, found.begin()->endpoint());
    return absl::OkStatus();
  }

  // Forgets the connections that have ended, and returns the others.
  std::vector<std::shared_ptr<Connection>> Connections() {
    std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
    std::vector<std::shared_ptr<Connection>> open;
    for (const auto& connection : connections_) {
      if (auto locked = connection.lock()) open.push_back(std::move(locked));
    }
    return open;
  }

  void Accept() {
    accepting_ = true;
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      // After a failure, such as a lack of file descriptors, the next sweep tries again.
      accepting_ = false;
      if (error || context_->stopping) return;
      socket.set_option(tcp::no_delay(true), error);
      if (MakeRoom())
        connections_.push_back(Connection::Start(std::move(socket), CurrentTls(), *context_));
      Accept();
    });
  }

  // At the limit, the client that has kept the server waiting for longest gives way.
  bool MakeRoom() {
    if (connections_.size() < max_connections_) return true;
    const auto open = Connections();
    if (open.size() < max_connections_) return true;
    const auto slowest = std::ranges::min(open, {}, &Connection::waiting_since);
    if (slowest->waiting_since() == Clock::time_point::max()) return false;
    slowest->Close();
    return true;
  }

  // When arriving bodies fill their memory, the one that has cost the most, in bytes times seconds,
  // gives way. So neither a huge upload nor many stalled ones keep out a prompt one.
  void CountUpload(int64_t bytes) {
    upload_bytes_ += bytes;
    const int64_t limit = std::max(options_.memory_bytes / 4, 2 * options_.max_body_bytes);
    const auto cost = [now = Clock::now()](const std::shared_ptr<Connection>& connection) {
      const std::chrono::duration<double> age = now - connection->waiting_since();
      return connection->upload_bytes() * std::max(age.count(), 1e-6);
    };
    while (bytes > 0 && upload_bytes_ > limit)
      std::ranges::max(Connections(), {}, cost)->RefuseUpload();
  }

  // New connections take up rotated files. Files that are half written leave the old ones in use.
  SSL_CTX* CurrentTls() {
    if (tls_ != nullptr && Clock::now() - tls_loaded_ > std::chrono::seconds(1)) {
      tls_loaded_ = Clock::now();
      absl::StatusOr<TlsContext> loaded = LoadServerTls(options_.tls);
      LOG_IF_EVERY_N_SEC(WARNING, !loaded.ok(), 60)
          << "Keeping the old certificate for HTTP: " << loaded.status().message();
      if (loaded.ok()) tls_ = *std::move(loaded);
    }
    return tls_.get();
  }

  // The thread ends when this stops repeating.
  void Sweep() {
    for (const auto& connection : Connections()) connection->CloseIfOverdue();
    if (context_->stopping && connections_.empty()) return;
    if (!accepting_ && !context_->stopping) Accept();
    sweeper_.expires_after(kSweepInterval);
    sweeper_.async_wait([this](error_code) { Sweep(); });
  }

  const HttpOptions options_;
  Service& service_;
  const size_t max_connections_ = MaxConnections();
  TlsContext tls_{nullptr, SSL_CTX_free};
  Clock::time_point tls_loaded_ = Clock::now();
  std::unique_ptr<Routes> routes_;
  std::unique_ptr<HttpContext> context_;
  asio::io_context io_{/*concurrency_hint=*/1};
  tcp::acceptor acceptor_{io_};
  asio::steady_timer sweeper_{io_};
  std::vector<std::weak_ptr<Connection>> connections_;
  int64_t upload_bytes_ = 0;
  bool accepting_ = false;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(HttpOptions options,
                                                              Service& service) {
  auto server = std::make_unique<AsioServer>(std::move(options), service);
  RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace fathom
