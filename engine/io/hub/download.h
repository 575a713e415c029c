#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <stop_token>
#include <string>

#include "engine/base/status.h"

namespace fathom {

// Receives the number of bytes downloaded so far, and the expected total.
using DownloadProgress = std::function<void(int64_t done, int64_t total)>;

// These limits end a download even if it has retries left.
struct DownloadLimits {
  std::stop_token stop;
  double max_seconds_without_progress = std::numeric_limits<double>::infinity();
};

struct DownloadRequest {
  std::string url;  // The scheme must be HTTP or HTTPS.
  int64_t max_bytes;
  std::string bearer_token;  // The token is sent only to the URL's own scheme, host and port.
  int stall_seconds;         // An attempt is abandoned after this long without data.
};

// Trusts the certificates in this PEM file, in place of libcurl's own, unless the environment names
// others. Call it before any download.
void SetDefaultAuthorities(const std::filesystem::path& file);

// Returns the body. Follows redirects, and the proxy and certificate settings of the environment.
// A busy server or a broken transfer is tried again a few times, with exponential back-off. A
// failure is UNAUTHENTICATED for HTTP status 401, DATA_LOSS for a body over `max_bytes`, and
// otherwise UNAVAILABLE.
absl::StatusOr<std::string> Download(const DownloadRequest& request,
                                     const DownloadProgress& progress,
                                     const DownloadLimits& limits);

}  // namespace fathom
