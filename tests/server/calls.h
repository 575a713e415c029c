// Requests for the tests of a server.
#pragma once

#include <future>
#include <vector>

#include <grpcpp/grpcpp.h>

#include "client/client.h"
#include "tests/support/process.h"

namespace fathom {

inline v1::EstimateDepthRequest Request(const std::string& image = Must(ReadFile(RoomPhoto()))) {
  v1::EstimateDepthRequest request;
  request.set_image(image);
  return request;
}

inline std::shared_ptr<grpc::Channel> StockChannel(const ServerProcess& server) {
  return grpc::CreateChannel(server.address(), grpc::InsecureChannelCredentials());
}

// A small file of 12 megapixels, which keeps a worker busy.
inline v1::EstimateDepthRequest SlowRequest() {
  return Request(Encoded(".png", cv::Mat3b::zeros(3000, 4000)));
}

// Every reply to a stream of these files.
inline absl::StatusOr<std::vector<v1::StreamDepthResponse>> Streamed(
    const Client& client, const std::vector<std::string>& frames,
    const v1::StreamSettings& settings = {}) {
  std::vector<v1::StreamDepthResponse> replies;
  size_t sent = 0;
  RETURN_IF_ERROR(client.Stream(
      settings,
      [&](v1::StreamDepthRequest& request) {
        if (sent < frames.size()) request.set_image(frames[sent]);
        return sent++ < frames.size();
      },
      [&](const v1::StreamDepthResponse& reply) {
        replies.push_back(reply);
        return absl::OkStatus();
      }));
  return replies;
}

// Sends `count` at once. The client and the request outlive it.
class Burst {
 public:
  Burst(const Client& client, const v1::EstimateDepthRequest& request, int count) {
    for (int i = 0; i < count; ++i) {
      calls_.push_back(
          std::async(std::launch::async, [&] { return Outcome(client.Estimate(request)); }));
    }
  }

  std::vector<std::string> Outcomes() {
    std::vector<std::string> outcomes(calls_.size());
    std::ranges::transform(calls_, outcomes.begin(), [](auto& call) { return call.get(); });
    return outcomes;
  }

 private:
  std::vector<std::future<std::string>> calls_;
};

}  // namespace fathom
