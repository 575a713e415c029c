#pragma once

#include <chrono>
#include <optional>

#include "server/core/unary_call.h"
#include "server/http/order.h"

namespace fathom {

// Stands for the connection of an EstimateCall. Any thread may call its methods.
class HttpPeer {
 public:
  virtual ~HttpPeer() = default;

  virtual bool hung_up() const = 0;
  virtual void Drop() = 0;
  // Says that the call's response is ready.
  virtual void Wake() = 0;
};

// Takes one HTTP request for depth or stereo through the service core. The object must live until
// its response has been sent, since the response refers to its reply.
class EstimateCall final : public UnaryCaller {
 public:
  EstimateCall(Service& service, HttpPeer& peer) : service_(service), peer_(peer) {}

  // Returns at once. HttpPeer::Wake() follows, on this thread or on a worker.
  void Start(HttpRequest& http);

  HttpResponse& response() { return response_; }

  std::string_view authorization() const override { return authorization_; }
  std::chrono::system_clock::time_point deadline() const override;
  bool cancelled() const override;
  void Cancel() override { peer_.Drop(); }
  void End(const absl::Status& status) override;
  int encoding_bytes_per_pixel() const override;
  absl::StatusOr<int64_t> Encode() override;

 private:
  using Clock = std::chrono::system_clock;

  absl::StatusOr<HttpResponse> EncodeAs(std::string_view format) const;

  Service& service_;
  HttpPeer& peer_;
  const Clock::time_point arrival_ = Clock::now();
  std::string authorization_;
  Order order_;
  v1::EstimateDepthResponse reply_;
  HttpResponse response_;
  std::optional<UnaryCall> call_;
};

}  // namespace fathom
