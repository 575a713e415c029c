// The C++ client of fathom.v1.DepthService.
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

namespace fathom {

struct ClientOptions {
  std::chrono::milliseconds timeout = std::chrono::minutes(2);  // For each call, retries included.
  bool retry_when_busy = true;                                  // As the server's hint directs.
  std::string bearer_token;                                     // See connect.h.
};

// Thread-safe, and cheap to copy: copies share one connection.
class Client {
 public:
  using Reply = absl::StatusOr<v1::EstimateDepthResponse>;

  // Connects at the first call, without TLS. `target` is HOST:PORT, or several IPv4 ADDRESS:PORT
  // with commas between. Calls take every address in turn, and those that meet a lost or stopping
  // server are tried again.
  static Client Connect(const std::string& target, const ClientOptions& options = {});

  // Over a channel made with ChannelArguments(). `keep_alive` is held for as long as any copy.
  Client(const std::shared_ptr<grpc::Channel>& channel, ClientOptions options,
         std::shared_ptr<void> keep_alive = nullptr);

  static grpc::ChannelArguments ChannelArguments();

  Reply Estimate(const v1::EstimateDepthRequest& request) const;

  // Returns at once, and does not retry when the server is busy. `request` and the client live
  // until `done`, which runs on one of gRPC's threads and must not block.
  void StartEstimate(const v1::EstimateDepthRequest& request,
                     std::function<void(Reply)> done) const;

  // Fills in one frame, or returns false at the end.
  using FrameSource = std::function<absl::StatusOr<bool>(v1::StreamDepthRequest&)>;
  using ReplySink = std::function<absl::Status(const v1::StreamDepthResponse&)>;

  // Converts a whole video. `source` runs on another thread, as fast as the server takes frames,
  // and `sink` on this one. If the server is lost or busy, the unanswered frames go to a new
  // stream, where they begin a shot; the timeout is for finding one.
  absl::Status Stream(const v1::StreamSettings& settings, const FrameSource& source,
                      const ReplySink& sink) const;

  absl::StatusOr<v1::GetModelInfoResponse> ModelInfo() const;

  // By the standard health service: OK once the server has a model, and until it is told to stop.
  absl::Status Ready() const;

 private:
  using Time = std::chrono::system_clock::time_point;

  Time Deadline() const;
  void Prepare(grpc::ClientContext& context, Time deadline) const;

  ClientOptions options_;
  std::shared_ptr<void> keep_alive_;
  std::shared_ptr<grpc::Channel> channel_;
  std::shared_ptr<v1::DepthService::Stub> stub_;
};

// The values of an ENCODING_FLOAT32 map. They share its memory, and are not to be written.
absl::StatusOr<cv::Mat1f> FloatsOf(const v1::Map& map);

// The same for an ENCODING_MASK map.
absl::StatusOr<cv::Mat1b> MaskOf(const v1::Map& map);

// The same for a PICTURE_ENCODING_BGR picture.
absl::StatusOr<cv::Mat3b> PixelsOf(const v1::Picture& picture);

// Sizes `pixels` for a BGR image, and returns their memory to draw it in.
cv::Mat3b AllocateBgr(cv::Size size, v1::Pixels& pixels);

}  // namespace fathom
