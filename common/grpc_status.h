#pragma once

#include <string_view>

#include <absl/status/status.h>
#include <grpcpp/support/status.h>

namespace fathom {

// A busy server names in this trailer the milliseconds after which to try again.
inline constexpr std::string_view kRetryHintKey = "grpc-retry-pushback-ms";

// Abseil defines its status codes to be gRPC's.
inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace fathom
