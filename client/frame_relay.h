#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "client/client.h"

namespace fathom {

// Carries one video through as many streams as it takes. What it is given outlives it.
class FrameRelay {
 public:
  FrameRelay(const v1::StreamSettings& settings, const Client::FrameSource& source,
             const Client::ReplySink& sink)
      : settings_(settings), source_(source), sink_(sink) {}

  // How one stream ended, or a failure of the source or the sink.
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
  int64_t answered_ = 0;  // Or dropped.
  std::mutex mutex_;
  Frames unanswered_;
};

}  // namespace fathom
