#include "server/http/connection.h"

#include <poll.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>

#include "server/http/estimate_call.h"

namespace fathom {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using Parser = http::request_parser<http::string_body>;

constexpr int kMaxHeadBytes = 32 << 10;
constexpr int kReadBytes = 64 << 10;
// A client has this long to begin a request and send its head, and between pieces of its body.
constexpr double kMaxSilenceSeconds = 60;
constexpr double kLingerSeconds = 5;

absl::Status ReadHead(const Parser& parser, HttpRequest& request) {
  const auto& head = parser.get();
  request.method = head.method_string();
  request.host = head[http::field::host];
  request.origin = head[http::field::origin];
  request.authorization = head[http::field::authorization];
  request.content_type = head[http::field::content_type];
  const auto url = boost::urls::parse_uri_reference(head.target());
  if (!url) return absl::InvalidArgumentError("the URL has a character that must be escaped");
  request.path = url->path();
  for (const auto& parameter : url->params(boost::urls::encoding_opts(/*space_as_plus=*/true))) {
    if (!parameter.key.empty()) request.query.emplace_back(parameter.key, parameter.value);
  }
  return absl::OkStatus();
}

std::string FormatHead(const HttpResponse& response, bool keep_alive) {
  const std::string_view reason = http::obsolete_reason(http::int_to_status(response.status));
  std::string head = absl::StrCat("HTTP/1.1 ", response.status, " ", reason, "\r\n");
  for (const auto& [name, value] : response.headers)
    absl::StrAppend(&head, name, ": ", value, "\r\n");
  size_t length = 0;
  for (const EncodedFile& piece : response.body) length += piece.bytes.size() + piece.values.size();
  if (response.status != 204) absl::StrAppend(&head, "Content-Length: ", length, "\r\n");
  return absl::StrCat(head, "Connection: ", keep_alive ? "keep-alive" : "close", "\r\n\r\n");
}

class BeastConnection final : public Connection,
                              public HttpPeer,
                              public std::enable_shared_from_this<BeastConnection> {
 public:
  BeastConnection(tcp::socket socket, SSL_CTX* tls, HttpContext& context)
      : socket_(std::move(socket)), context_(context) {
    if (tls != nullptr) tls_.emplace(socket_, SSL_new(tls));
    Await(kMaxSilenceSeconds);
  }

  // `self` keeps the connection alive. An exception, as from a failed write, ends it.
  static awaitable<void> Serve(std::shared_ptr<BeastConnection> self) {
    if (self->tls_) co_await self->tls_->async_handshake(asio::ssl::stream_base::server);
    while (co_await self->Exchange()) {
    }
  }

  Clock::time_point waiting_since() const override { return waiting_since_; }
  int64_t upload_bytes() const override { return upload_bytes_; }

  void CloseIfOverdue() override {
    if (Clock::now() > deadline_) Close();
  }

  void Close() override {
    error_code ignored;
    socket_.shutdown(tcp::socket::shutdown_both, ignored);
    socket_.cancel(ignored);
    waiting_since_ = deadline_ = Clock::time_point::max();
  }

  void RefuseUpload() override {
    upload_refused_ = true;
    CountUpload(0);
    socket_.cancel();
  }

  void BeginStop() override {
    stop_deadline_ = Clock::now() + kStopGrace;
    if (deadline_ != Clock::time_point::max()) deadline_ = std::min(deadline_, stop_deadline_);
    if (idle_ && buffer_.size() == 0) Close();
  }

  bool hung_up() const override {
    pollfd state{descriptor_, POLLRDHUP};
    return poll(&state, 1, 0) > 0;
  }

  void Drop() override {
    asio::post(executor_, [self = shared_from_this()] { self->Close(); });
  }

  void Wake() override {
    asio::post(executor_, [self = shared_from_this()] { self->answered_.cancel(); });
  }

 private:
  void SetDeadline(double seconds) {
    const auto from = [](Clock::time_point start, double delay) {
      return start +
             std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(delay));
    };
    deadline_ = std::min({from(Clock::now(), seconds),
                          from(waiting_since_, context_.options.stall_seconds), stop_deadline_});
  }

  // Starts to wait for the client.
  void Await(double seconds) {
    waiting_since_ = Clock::now();
    SetDeadline(seconds);
  }

  void CountUpload(int64_t bytes) {
    context_.count_upload(bytes - std::exchange(upload_bytes_, bytes));
  }

  awaitable<error_code> ReadSome(Parser& parser) {
    if (tls_)
      co_return get<0>(co_await http::async_read_some(*tls_, buffer_, parser, asio::as_tuple));
    co_return get<0>(co_await http::async_read_some(socket_, buffer_, parser, asio::as_tuple));
  }

  awaitable<void> Write(std::vector<asio::const_buffer> pieces) {
    if (tls_) {
      co_await asio::async_write(*tls_, pieces);
    } else {
      co_await asio::async_write(socket_, pieces);
    }
  }

  awaitable<error_code> ReadBody(Parser& parser) {
    constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    if (boost::beast::iequals(parser.get()[http::field::expect], "100-continue"))
      co_await Write(std::vector(1, asio::buffer(kContinue)));
    buffer_.reserve(kReadBytes);
    Await(kMaxSilenceSeconds);
    error_code error;
    while (!error && !parser.is_done() && !upload_refused_) {
      error = co_await ReadSome(parser);
      if (!upload_refused_) CountUpload(parser.get().body().size());
      SetDeadline(kMaxSilenceSeconds);
    }
    CountUpload(0);
    buffer_.shrink_to_fit();
    co_return error;
  }

  // Explains why a request could not be read, or returns nothing if the client has gone.
  std::optional<HttpResponse> Refusal(error_code error) {
    absl::Status status = absl::InvalidArgumentError("this is not valid HTTP: " + error.message());
    int code = 400;
    if (upload_refused_) {
      status = Busy("memory for arriving requests");
      code = 429;
    } else if (error == http::error::body_limit) {
      status = absl::ResourceExhaustedError(absl::StrCat(
          "the request is over the limit of ", context_.options.max_body_bytes >> 20, " MiB"));
      code = 413;
    } else if (error == http::error::header_limit) {
      status = absl::InvalidArgumentError("the URL and headers are too long; send a form instead");
      code = 431;
    } else if (error == http::error::end_of_stream || error == http::error::partial_message ||
               error.category() != make_error_code(http::error::bad_method).category()) {
      return std::nullopt;
    }
    context_.service.CountRefusal(status.code());
    return ErrorResponse(status, code);
  }

  // Reads one request and answers it. Returns whether another may follow.
  awaitable<bool> Exchange() {
    Parser parser;
    parser.header_limit(kMaxHeadBytes);
    parser.body_limit(context_.options.max_body_bytes);
    Await(kMaxSilenceSeconds);
    error_code error;
    idle_ = true;
    while (!error && !parser.is_header_done()) error = co_await ReadSome(parser);
    idle_ = false;

    HttpRequest request;
    const absl::Status head = ReadHead(parser, request);
    std::optional<HttpResponse> response;
    if (!error) response = head.ok() ? context_.routes.Answer(request) : ErrorResponse(head);
    if (!error && !response) error = co_await ReadBody(parser);
    request.body = std::move(parser.get().body());
    const bool whole = !error && !upload_refused_ && parser.is_done();
    std::optional<EstimateCall> call;
    if (error || upload_refused_) {
      std::string().swap(request.body);
      response = Refusal(error);
      if (!response) co_return false;
    } else if (!response) {
      waiting_since_ = deadline_ = Clock::time_point::max();
      call.emplace(context_.service, *this).Start(request);
      co_await answered_.async_wait(asio::as_tuple);
      response = std::move(call->response());
    }
    const bool keep_alive = whole && parser.keep_alive() && !context_.stopping && !IsOld();
    co_await Send(&request, &*response, keep_alive);
    if (!whole) co_await Linger();
    co_return keep_alive && !context_.stopping;
  }

  bool IsOld() const {
    const double limit = context_.options.max_connection_seconds;
    return limit > 0 && std::chrono::duration<double>(Clock::now() - opened_).count() > limit;
  }

  awaitable<void> Send(const HttpRequest* request, HttpResponse* response, bool keep_alive) {
    context_.routes.Complete(*request, *response);
    const std::string head = FormatHead(*response, keep_alive);
    std::vector<asio::const_buffer> pieces = {asio::buffer(head)};
    if (request->method == "HEAD") response->body.clear();
    for (const EncodedFile& piece : response->body)
      pieces.insert(pieces.end(), {asio::buffer(piece.bytes), asio::buffer(piece.values)});
    // Work that was accepted is finished however long it takes, so the grace begins anew.
    if (context_.stopping) stop_deadline_ = Clock::now() + kStopGrace;
    Await(context_.options.stall_seconds);
    co_await Write(std::move(pieces));
  }

  // Discards what the client still sends. Closing at once would reset the connection, and the
  // client would lose the response.
  awaitable<void> Linger() {
    socket_.shutdown(tcp::socket::shutdown_send);
    Await(kLingerSeconds);
    std::string discarded(kReadBytes, '\0');
    const Clock::time_point end = deadline_;
    while (Clock::now() < end) co_await socket_.async_read_some(asio::buffer(discarded));
  }

  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  HttpContext& context_;
  // Other threads read these two, so the socket is closed only with this object.
  const int descriptor_ = socket_.native_handle();
  const asio::any_io_executor executor_ = socket_.get_executor();
  asio::steady_timer answered_{executor_, Clock::time_point::max()};
  boost::beast::flat_buffer buffer_{size_t{2} * kReadBytes};
  const Clock::time_point opened_ = Clock::now();
  Clock::time_point waiting_since_;
  Clock::time_point deadline_;
  Clock::time_point stop_deadline_ = Clock::time_point::max();
  int64_t upload_bytes_ = 0;
  bool upload_refused_ = false;
  bool idle_ = true;
};

}  // namespace

std::shared_ptr<Connection> Connection::Start(tcp::socket socket, SSL_CTX* tls,
                                              HttpContext& context) {
  const asio::any_io_executor executor = socket.get_executor();
  auto connection = std::make_shared<BeastConnection>(std::move(socket), tls, context);
  asio::co_spawn(executor, BeastConnection::Serve(connection), asio::detached);
  return connection;
}

}  // namespace fathom
