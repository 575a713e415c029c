#pragma once

#include <string_view>

#include <absl/status/status.h>
#include <grpcpp/support/status.h>

namespace fathom {

// A busy server uses this trailer to tell the client how many milliseconds to wait before a retry.
inline constexpr std::string_view kRetryHintKey = "grpc-retry-pushback-ms";

// The casts are safe because Abseil's status codes have the same values as gRPC's.
inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace fathom
