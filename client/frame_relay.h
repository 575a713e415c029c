#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "client/client.h"

namespace fathom {

// Sends one video over as many streams as needed, and resends unanswered frames on each new stream.
// The constructor's arguments must outlive this object.
class FrameRelay {
 public:
  FrameRelay(const v1::StreamSettings& settings, const Client::FrameSource& source,
             const Client::ReplySink& sink)
      : settings_(settings), source_(source), sink_(sink) {}

  // Runs one stream, and returns its final status, or an error if the source or the sink failed.
  absl::StatusOr<grpc::Status> Run(v1::DepthService::Stub& stub, grpc::ClientContext& context);

  int64_t answered() const { return answered_; }

 private:
  using Stream = grpc::ClientReaderWriter<v1::StreamDepthRequest, v1::StreamDepthResponse>;
  using Frames = std::deque<std::shared_ptr<const v1::StreamDepthRequest>>;

  absl::Status Send(Stream& stream, Frames again);
  absl::Status Receive(Stream& stream);

  const v1::StreamSettings& settings_;
  const Client::FrameSource& source_;
  const Client::ReplySink& sink_;
  bool source_ended_ = false;
  int64_t answered_ = 0;  // This count includes frames that the server dropped.
  std::mutex mutex_;
  std::condition_variable changed_;
  Frames unanswered_;
  bool receiving_ = false;
};

}  // namespace fathom
