#include "server/http/routes.h"

#include <absl/strings/strip.h>
#include <nlohmann/json.hpp>

#include "common/option_values.h"
#include "common/reply_summary.h"
#include "server/http/assets.h"
#include "server/http/openapi.h"
#include "server/http/order.h"

namespace fathom {
namespace {

HttpResponse WrongMethod(const HttpRequest& head, const std::string& allowed) {
  HttpResponse response = ErrorResponse(
      absl::UnimplementedError(absl::StrCat(head.path, " takes only ", allowed)), 405);
  response.headers.emplace_back("Allow", allowed);
  return response;
}

// A browser asks this before it lets another site's page send an image or a token.
HttpResponse Preflight() {
  return {204,
          {{"Access-Control-Allow-Methods", "GET, POST"},
           {"Access-Control-Allow-Headers", "Authorization, Content-Type"},
           {"Access-Control-Max-Age", "600"}}};
}

}  // namespace

Routes::Routes(Service& service, Origins origins, std::function<bool()> ready)
    : service_(service),
      origins_(std::move(origins)),
      ready_(std::move(ready)),
      description_(JsonResponse(DescribeApi())) {}

std::optional<HttpResponse> Routes::Answer(const HttpRequest& head) const {
  absl::Status allowed = origins_.Check(head.origin, head.host);
  if (allowed.ok() && head.method == "OPTIONS") return Preflight();
  if (head.path == kDepthPath || head.path == kStereoPath) {
    if (allowed.ok() && head.method != "POST") return WrongMethod(head, "POST");
    allowed.Update(service_.Authenticate(head.authorization));
    if (allowed.ok()) return std::nullopt;
    service_.CountRefusal(allowed.code());
  }
  if (!allowed.ok()) return ErrorResponse(allowed);
  std::optional<HttpResponse> found = Get(head);
  if (!found) {
    return ErrorResponse(absl::NotFoundError(
        absl::StrCat("there is nothing at ", Quoted(head.path), "; /openapi.json has the paths")));
  }
  return head.method == "GET" || head.method == "HEAD" ? found : WrongMethod(head, "GET, HEAD");
}

std::optional<HttpResponse> Routes::Get(const HttpRequest& head) const {
  if (head.path == "/v1/model") return DescribeModel(head);
  if (head.path == "/openapi.json") return description_;
  if (head.path == "/readyz" && !ready_())
    return ErrorResponse(absl::UnavailableError("the server has no model yet, or is stopping"));
  if (head.path == "/healthz" || head.path == "/readyz") return JsonResponse({{"status", "ok"}});
  std::string_view name = head.path == "/" ? "/page/index.html" : std::string_view(head.path);
  const auto asset = absl::ConsumePrefix(&name, "/page/") ? FindAsset(name) : std::nullopt;
  if (!asset) return std::nullopt;
  return HttpResponse{
      200, {{"Content-Type", std::string(asset->media_type)}}, {{"", asset->contents}}};
}

HttpResponse Routes::DescribeModel(const HttpRequest& head) const {
  v1::GetModelInfoResponse info;
  absl::Status status = origins_.CheckHost(head.host);
  if (status.ok()) status = service_.GetModelInfo(head.authorization, info);
  return status.ok() ? JsonResponse(Summarise(info)) : ErrorResponse(status);
}

void Routes::Complete(const HttpRequest& head, HttpResponse& response) const {
  NamedValues& headers = response.headers;
  headers.emplace_back("Cache-Control", "no-store");
  headers.emplace_back("X-Content-Type-Options", "nosniff");
  headers.emplace_back("Content-Security-Policy",
                       "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'");
  if (!origins_.Lists(head.origin)) return;
  headers.emplace_back("Access-Control-Allow-Origin", head.origin);
  headers.emplace_back("Access-Control-Expose-Headers", "*");
  headers.emplace_back("Vary", "Origin");
}

}  // namespace fathom
