// Between the engine's types and the API's, for the server and the client alike.
#pragma once

#include <string_view>

#include <absl/strings/ascii.h>
#include <grpcpp/support/status.h>

#include "engine/base/status.h"
#include "engine/judge/verdict.h"
#include "engine/method.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

inline constexpr std::string_view kRetryHintKey = "grpc-retry-pushback-ms";

// The two libraries number their codes alike.
inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}
inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

inline v1::Method ToProto(Method method) {
  return static_cast<v1::Method>(static_cast<int>(method) + 1);
}
// `method` is valid, and specified.
inline Method FromProto(v1::Method method) { return static_cast<Method>(method - 1); }

// The two are matched by name.
inline v1::ScaleReason ToProto(Verdict verdict) {
  v1::ScaleReason reason = v1::SCALE_REASON_UNSPECIFIED;
  v1::ScaleReason_Parse("SCALE_REASON_" + absl::AsciiStrToUpper(TextOf(verdict).name), &reason);
  return reason;
}

// A newer server may run a method that this release has no name for.
inline std::string_view Name(v1::Method method) {
  return method >= 1 && method <= kMethodNames.size() ? Name(FromProto(method)) : "unknown";
}

}  // namespace fathom
