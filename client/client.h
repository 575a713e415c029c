// This is the C++ client of fathom.v1.DepthService. For example:
//
//   const fathom::Client client = fathom::Client::Connect("127.0.0.1:50051");
//   fathom::v1::EstimateDepthRequest request;
//   request.set_image(jpeg_bytes);
//   ASSIGN_OR_RETURN(const auto reply, client.Estimate(request));
//   ASSIGN_OR_RETURN(const cv::Mat1f metres, fathom::FloatsOf(reply.depth()));
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include <grpcpp/channel.h>
#include <grpcpp/support/channel_arguments.h>
#include <opencv2/core.hpp>

#include "engine/base/status.h"
#include "fathom/v1/depth.grpc.pb.h"
#include "proto/views.h"

namespace fathom {

struct ClientOptions {
  // The timeout applies to each call, including its retries.
  std::chrono::milliseconds timeout = std::chrono::minutes(2);
  // Retries wait as long as the server asks.
  bool retry_when_busy = true;
  std::string bearer_token;  // See connect.h.
  // While Estimate(), ModelInfo() or an open stream waits, it calls this ten times a second on the
  // caller's thread, and gives up once it returns true.
  std::function<bool()> interrupted;
};

// A Client is thread-safe and cheap to copy. Copies share one connection.
class Client {
 public:
  using Reply = absl::StatusOr<v1::EstimateDepthResponse>;

  // Returns a client that connects on its first call, without TLS. `target` is HOST:PORT, or a
  // comma-separated list of IPv4 ADDRESS:PORT. Calls are balanced round-robin over the addresses,
  // and are retried if a server is lost or stopping.
  static Client Connect(const std::string& target, const ClientOptions& options = {});

  using Time = std::chrono::system_clock::time_point;
  using DirectCall = std::function<Reply(const v1::EstimateDepthRequest&, Time deadline)>;

  // Wraps a channel that was made with ChannelArguments(). `keep_alive` is held until the last copy
  // of the client is destroyed. If `direct` is set, Estimate() calls it in place of the channel.
  Client(const std::shared_ptr<grpc::Channel>& channel, ClientOptions options,
         std::shared_ptr<void> keep_alive = nullptr, DirectCall direct = nullptr);

  static grpc::ChannelArguments ChannelArguments();

  Reply Estimate(const v1::EstimateDepthRequest& request) const;

  // Starts an asynchronous call, which is not retried if the server is busy. `request` and the
  // client must live until `done` is called. `done` runs on one of gRPC's threads and must not
  // block.
  void StartEstimate(const v1::EstimateDepthRequest& request,
                     std::function<void(Reply)> done) const;

  // A FrameSource fills in the next frame, or returns false at the end of the video.
  using FrameSource = std::function<absl::StatusOr<bool>(v1::StreamDepthRequest&)>;
  using ReplySink = std::function<absl::Status(const v1::StreamDepthResponse&)>;

  // Streams a whole video. `source` runs on another thread, as fast as the server takes frames, and
  // `sink` runs on the calling thread. If the server is lost or busy, the unanswered frames go to a
  // new stream, where they begin a new shot. The timeout limits only the time spent reconnecting.
  absl::Status Stream(const v1::StreamSettings& settings, const FrameSource& source,
                      const ReplySink& sink) const;

  // Streams a video one frame at a time, as from a live camera. Each call of the result sends a
  // frame and waits for its reply, and reconnects as Stream() does. The timeout applies to each
  // frame. The stream ends with the result.
  using FrameExchange =
      std::function<absl::StatusOr<v1::StreamDepthResponse>(const v1::StreamDepthRequest&)>;
  FrameExchange OpenStream(const v1::StreamSettings& settings) const;

  absl::StatusOr<v1::GetModelInfoResponse> ModelInfo() const;

  // Queries the standard health service. The result is OK from when the server has a model until it
  // is told to stop.
  absl::Status Ready() const;

 private:
  class Reconnection;
  class OpenCall;
  class Waiter;

  Time Deadline() const;
  void Prepare(grpc::ClientContext& context, Time deadline) const;
  // Returns false if the pause was interrupted.
  bool Pause(std::chrono::milliseconds duration) const;

  ClientOptions options_;
  std::shared_ptr<void> keep_alive_;
  DirectCall direct_;
  std::shared_ptr<grpc::Channel> channel_;
  std::shared_ptr<v1::DepthService::Stub> stub_;
};

// Allocates a BGR image in `pixels`, and returns a writable view of it.
cv::Mat3b AllocateBgr(cv::Size size, v1::Pixels& pixels);

}  // namespace fathom
