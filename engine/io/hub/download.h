#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <stop_token>
#include <string>

#include "engine/base/status.h"

namespace fathom {

// Told the bytes that have arrived, and their expected number.
using DownloadProgress = std::function<void(int64_t done, int64_t total)>;

// When a download gives up, even with attempts left.
struct DownloadLimits {
  std::stop_token stop;
  double max_seconds_without_progress = std::numeric_limits<double>::infinity();
};

struct DownloadRequest {
  std::string url;  // HTTP or HTTPS.
  int64_t max_bytes;
  std::string bearer_token;  // Sent to the URL's own scheme, host and port, and to no other.
  int stall_seconds;         // An attempt is abandoned after this long without data.
};

// Returns the body. Follows redirects, and the proxy and certificate settings of the environment.
// A busy server or a broken transfer is tried again a few times, with exponential back-off. A
// failure is UNAUTHENTICATED for HTTP status 401, and otherwise UNAVAILABLE.
absl::StatusOr<std::string> Download(const DownloadRequest& request,
                                     const DownloadProgress& progress,
                                     const DownloadLimits& limits);

}  // namespace fathom
