#include "server/http/estimate_call.h"

#include <limits>
#include <random>

#include <absl/strings/str_format.h>
#include <nlohmann/json.hpp>

#include "common/reply_summary.h"
#include "proto/conversions.h"
#include "proto/picture_types.h"

namespace fathom {
namespace {

// Joins responses of one file each into a form, whose fields have the names of the formats.
HttpResponse AsForm(const std::vector<std::string_view>& names, std::vector<HttpResponse> files) {
  // A random boundary can't be made to appear in a file.
  std::random_device random;
  const std::string boundary = absl::StrFormat("%08x%08x%08x", random(), random(), random());
  HttpResponse form{200, {{"Content-Type", "multipart/form-data; boundary=" + boundary}}};
  for (size_t i = 0; i < names.size(); ++i) {
    form.body.push_back(
        {absl::StrFormat("--%s\r\nContent-Disposition: form-data; name=\"%s\"; filename=\"%s\"\r\n"
                         "Content-Type: %s\r\n\r\n",
                         boundary, names[i], names[i], files[i].headers.front().second)});
    form.body.push_back(std::move(files[i].body.front()));
    form.body.push_back({"\r\n"});
  }
  form.body.push_back({absl::StrCat("--", boundary, "--\r\n")});
  return form;
}

}  // namespace

void EstimateCall::Start(HttpRequest& http) {
  authorization_ = http.authorization;
  absl::StatusOr<Order> order =
      CatchAs(absl::StatusCode::kInternal, [&] { return ReadOrder(http); });
  if (!order.ok()) {
    service_.CountRefusal(order.status().code());
    End(order.status());
    return;
  }
  order_ = *std::move(order);
  call_.emplace(service_, *this, order_.request, reply_).Start();
}

EstimateCall::Clock::time_point EstimateCall::deadline() const {
  if (!order_.timeout_seconds) return Clock::time_point::max();
  const std::chrono::duration<double> timeout(*order_.timeout_seconds);
  return arrival_ + std::chrono::duration_cast<Clock::duration>(timeout);
}

// A simple client may close its sending side as soon as it has sent the request, and still read
// the response. So hanging up counts as leaving only once the request has had to wait.
bool EstimateCall::cancelled() const {
  constexpr std::chrono::milliseconds kShortWait(250);
  return Clock::now() - arrival_ > kShortWait && peer_.hung_up();
}

int EstimateCall::encoding_bytes_per_pixel() const {
  int bytes = 0;
  for (const OutputFormat& format : OutputFormats())
    bytes += format.bytes_per_pixel * std::ranges::count(order_.formats, format.name);
  return bytes;
}

absl::StatusOr<HttpResponse> EstimateCall::EncodeAs(std::string_view format) const {
  if (format == kJsonFormat) return JsonResponse(Summarise(reply_));
  HttpResponse response;
  if (reply_.has_stereo()) {
    response.headers = {
        {"Content-Type", std::string(PictureTypeOf(reply_.stereo().encoding()).media_type)}};
    response.body = {{"", reply_.stereo().data()}};
    return response;
  }
  const v1::EstimateDepthRequest& request = order_.request;
  // The image has already passed the limit on its size.
  const auto image = [&] {
    return ReadPicture(SentPicture(request), request, {std::numeric_limits<int64_t>::max()});
  };
  const OutputFormat& output = OutputFormatNamed(format);
  response.headers = {{"Content-Type", std::string(output.media_type)}};
  ASSIGN_OR_RETURN(response.body.emplace_back(),
                   output.encode({reply_, request.png16_units_per_metre(), image}));
  return response;
}

absl::StatusOr<int64_t> EstimateCall::Encode() {
  std::vector<HttpResponse> files;
  int64_t bytes = 0;
  for (const std::string_view format : order_.formats) {
    ASSIGN_OR_RETURN(files.emplace_back(), EncodeAs(format));
    bytes += files.back().body.front().bytes.size();
  }
  response_ = files.size() == 1 ? std::move(files[0]) : AsForm(order_.formats, std::move(files));
  NamedValues& headers = response_.headers;
  headers.emplace_back("Fathom-Scale", ScaleName(reply_));
  headers.emplace_back("Fathom-Scale-Code", ScaleCode(reply_));
  headers.emplace_back("Fathom-Method", Name(reply_.method()));
  headers.emplace_back("Fathom-Model-Version", absl::StrCat(reply_.model_version()));
  return bytes;
}

void EstimateCall::End(const absl::Status& status) {
  if (!status.ok()) response_ = ErrorResponse(status);
  peer_.Wake();
}

}  // namespace fathom
