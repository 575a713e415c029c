#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "engine/base/status.h"

namespace fathom {

// Told the bytes that have arrived, and their expected number.
using DownloadProgress = std::function<void(int64_t done, int64_t total)>;

// The body of an HTTP or HTTPS `url`, of at most `bytes`. Follows redirects, and the proxy and
// certificate settings of the environment. A failure is UNAVAILABLE.
absl::StatusOr<std::string> Download(const std::string& url, int64_t bytes,
                                     const DownloadProgress& progress);

}  // namespace fathom
