#include "server/http/messages.h"

#include <nlohmann/json.hpp>

#include "common/printable.h"

namespace fathom {
namespace {

// This is the mapping of google/rpc/code.proto.
int HttpStatusOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  switch (code) {
    case kInvalidArgument:
    case kFailedPrecondition:
    case kOutOfRange:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kResourceExhausted:
      return 429;
    case kCancelled:
      return 499;
    case kUnimplemented:
      return 501;
    case kUnavailable:
      return 503;
    case kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

HttpResponse JsonResponse(const nlohmann::ordered_json& json) {
  const std::string text =
      json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  return {200, {{"Content-Type", "application/json"}}, {{PrintableJson(text) + "\n"}}};
}

HttpResponse ErrorResponse(const absl::Status& failure, int status) {
  if (status == 0) status = HttpStatusOf(failure.code());
  HttpResponse response = JsonResponse({{"error",
                                         {{"code", status},
                                          {"status", absl::StatusCodeToString(failure.code())},
                                          {"message", failure.message()}}}});
  response.status = status;
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 429 || status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace fathom
