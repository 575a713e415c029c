#include "engine/backbone/download.h"

#include <array>
#include <memory>

#include <curl/curl.h>

#include "engine/base/environment.h"

namespace fathom {
namespace {

struct Transfer {
  int64_t limit;
  const DownloadProgress& progress;
  std::string body;
};

size_t Receive(const char* data, size_t /*one*/, size_t bytes, Transfer* transfer) {
  if (transfer->body.size() + bytes > transfer->limit) return CURL_WRITEFUNC_ERROR;
  transfer->body.append(data, bytes);
  if (transfer->progress) transfer->progress(transfer->body.size(), transfer->limit);
  return bytes;
}

}  // namespace

absl::StatusOr<std::string> Download(const std::string& url, int64_t bytes,
                                     const DownloadProgress& progress) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  Transfer transfer{bytes, progress};
  transfer.body.reserve(bytes);
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1000L);  // Bytes a second ...
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 120L);    // ... for this many seconds.
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, Receive);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &transfer);
  // The curl command reads these, but its library does not.
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const auto file = Environment(name))
      curl_easy_setopt(curl.get(), CURLOPT_CAINFO, file->c_str());
  }
  std::array<char, CURL_ERROR_SIZE> error{};
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, error.data());
  const CURLcode code = curl_easy_perform(curl.get());
  if (code == CURLE_WRITE_ERROR) return absl::UnavailableError("the file is too long");
  if (code != CURLE_OK) return absl::UnavailableError(error.data());
  return std::move(transfer.body);
}

}  // namespace fathom
