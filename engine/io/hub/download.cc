#include "engine/io/hub/download.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>

#include <curl/curl.h>

#include "engine/base/environment.h"
#include "engine/base/sleep.h"

namespace fathom {
namespace {

constexpr int kMaxAttempts = 5;
constexpr double kFirstBackOffSeconds = 0.25;
constexpr double kMaxRetryAfterSeconds = 60;

// Downloads one file, with retries. The constructor's arguments must outlive the object.
std::filesystem::path default_authorities;

class Transfer {
 public:
  Transfer(const DownloadRequest& request, const DownloadProgress& progress,
           const DownloadLimits& limits)
      : request_(request), progress_(progress), limits_(limits) {
    body_.reserve(request.max_bytes);
    Set(CURLOPT_URL, request.url.c_str());
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    Set(CURLOPT_FOLLOWLOCATION, 1L);
    Set(CURLOPT_FAILONERROR, 1L);
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_QUICK_EXIT, 1L);  // Stopping must not wait for an unresponsive DNS server.
    Set(CURLOPT_CONNECTTIMEOUT, 10L);
    Set(CURLOPT_LOW_SPEED_LIMIT, 1000L);  // The limit is in bytes per second.
    Set(CURLOPT_LOW_SPEED_TIME, int64_t{request.stall_seconds});
    Set(CURLOPT_WRITEFUNCTION, Receive);
    Set(CURLOPT_WRITEDATA, this);
    Set(CURLOPT_XFERINFOFUNCTION, Poll);
    Set(CURLOPT_XFERINFODATA, this);
    Set(CURLOPT_NOPROGRESS, 0L);
    Set(CURLOPT_ERRORBUFFER, error_.data());
    if (!request.bearer_token.empty()) {
      // curl drops the token when a redirect leaves the first scheme, host or port.
      Set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      Set(CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
    }
    if (!default_authorities.empty()) Set(CURLOPT_CAINFO, default_authorities.c_str());
    // The curl command reads these variables, but libcurl does not.
    for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
      if (const auto file = Environment(name)) Set(CURLOPT_CAINFO, file->c_str());
    }
  }

  absl::StatusOr<std::string> Run() {
    double back_off = kFirstBackOffSeconds;
    for (int attempt = 1;; ++attempt, back_off *= 2) {
      body_.clear();
      const CURLcode code = curl_easy_perform(curl_.get());
      if (code == CURLE_OK) return std::move(body_);
      const double pause = std::max<double>(back_off, Info(CURLINFO_RETRY_AFTER));
      if (attempt == kMaxAttempts || !IsTransient(code) ||
          pause > std::min(kMaxRetryAfterSeconds, SecondsLeft()) ||
          !SleepUnlessStopped(pause, limits_.stop))
        return Failure(code);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  template <class Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  int64_t Info(CURLINFO info) const {
    int64_t value = 0;
    curl_easy_getinfo(curl_.get(), info, &value);
    return value;
  }

  static size_t Receive(const char* data, size_t /*one*/, size_t bytes, Transfer* self) {
    if (self->body_.size() + bytes > self->request_.max_bytes) return CURL_WRITEFUNC_ERROR;
    self->body_.append(data, bytes);
    if (self->body_.size() > self->furthest_) {
      self->furthest_ = self->body_.size();
      self->last_progress_ = Clock::now();
      if (self->progress_) self->progress_(self->furthest_, self->request_.max_bytes);
    }
    return bytes;
  }

  // curl calls this at least once a second, and aborts the transfer unless it returns 0.
  static int Poll(Transfer* self, curl_off_t /*to_receive*/, curl_off_t /*received*/,
                  curl_off_t /*to_send*/, curl_off_t /*sent*/) {
    return self->limits_.stop.stop_requested() || self->SecondsLeft() <= 0;
  }

  double SecondsLeft() const {
    return limits_.max_seconds_without_progress -
           std::chrono::duration<double>(Clock::now() - last_progress_).count();
  }

  // Returns whether the error is worth a retry. An unreachable server is not retried, so that a
  // program on an offline machine starts without delay.
  bool IsTransient(CURLcode code) const {
    if (code == CURLE_HTTP_RETURNED_ERROR) {
      const int64_t status = Info(CURLINFO_RESPONSE_CODE);
      return status == 408 || status == 429 || status >= 500;
    }
    if (code == CURLE_OPERATION_TIMEDOUT) return Info(CURLINFO_REQUEST_SIZE) > 0;
    constexpr std::array kBroken = {CURLE_PARTIAL_FILE, CURLE_GOT_NOTHING, CURLE_SEND_ERROR,
                                    CURLE_RECV_ERROR,   CURLE_HTTP2,       CURLE_HTTP2_STREAM};
    return std::ranges::count(kBroken, code) > 0;
  }

  absl::Status Failure(CURLcode code) const {
    if (code == CURLE_WRITE_ERROR) return absl::DataLossError("the file is too long");
    if (limits_.stop.stop_requested()) return absl::UnavailableError("told to stop");
    if (code == CURLE_ABORTED_BY_CALLBACK) return absl::UnavailableError("the transfer stalled");
    return Info(CURLINFO_RESPONSE_CODE) == 401 ? absl::UnauthenticatedError(error_.data())
                                               : absl::UnavailableError(error_.data());
  }

  const DownloadRequest& request_;
  const DownloadProgress& progress_;
  const DownloadLimits& limits_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::string body_;
  size_t furthest_ = 0;  // The most bytes that any attempt has received.
  Clock::time_point last_progress_ = Clock::now();
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(),
                                                                  curl_easy_cleanup};
};

}  // namespace

void SetDefaultAuthorities(const std::filesystem::path& file) { default_authorities = file; }

absl::StatusOr<std::string> Download(const DownloadRequest& request,
                                     const DownloadProgress& progress,
                                     const DownloadLimits& limits) {
  return Transfer(request, progress, limits).Run();
}

}  // namespace fathom
