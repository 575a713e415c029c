// HTTP's messages as plain data, so that only the connection knows the library that parses them.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "common/output_formats.h"
#include "common/request_options.h"

namespace fathom {

// A header that is absent is empty.
struct HttpRequest {
  std::string method;
  std::string path;
  NamedValues query;
  std::string host;
  std::string origin;
  std::string authorization;
  std::string content_type;
  std::string body;
};

struct HttpResponse {
  int status = 200;
  NamedValues headers;
  std::vector<EncodedFile> body;  // These pieces are sent one after another.
};

HttpResponse JsonResponse(const nlohmann::ordered_json& json);

// Describes a failure in JSON. By default, the HTTP status is the one that gRPC's code maps to.
HttpResponse ErrorResponse(const absl::Status& failure, int status = 0);

}  // namespace fathom
