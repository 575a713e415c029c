#include "client/frame_relay.h"

#include <future>

namespace fathom {

absl::StatusOr<grpc::Status> FrameRelay::Run(v1::DepthService::Stub& stub,
                                             grpc::ClientContext& context) {
  const std::unique_ptr<Stream> stream = stub.StreamDepth(&context);
  receiving_ = true;
  std::future<absl::Status> sending =
      std::async(std::launch::async, [&, again = unanswered_]() mutable {
        absl::Status sent =
            CatchAs(absl::StatusCode::kInternal, [&] { return Send(*stream, std::move(again)); });
        stream->WritesDone();
        return sent;
      });
  absl::Status own = CatchAs(absl::StatusCode::kInternal, [&] { return Receive(*stream); });
  if (!own.ok()) context.TryCancel();
  {
    const std::scoped_lock lock(mutex_);
    receiving_ = false;
  }
  changed_.notify_one();
  own.Update(sending.get());
  grpc::Status ended = stream->Finish();
  RETURN_IF_ERROR(own);
  return ended;
}

absl::Status FrameRelay::Send(Stream& stream, Frames again) {
  v1::StreamDepthRequest first;
  *first.mutable_settings() = settings_;
  bool open = stream.Write(first);
  for (; open && !again.empty(); again.pop_front()) open = stream.Write(*again.front());
  while (open && !source_ended_) {
    // A caller may hold far more for each frame than it sends, so gRPC's own limit is too loose.
    constexpr int kMaxUnanswered = 6;
    if (std::unique_lock lock(mutex_); !settings_.newest_only())
      changed_.wait(lock, [&] { return !receiving_ || unanswered_.size() < kMaxUnanswered; });
    const auto frame = std::make_shared<v1::StreamDepthRequest>();
    ASSIGN_OR_RETURN(const bool more, source_(*frame));
    source_ended_ = !more;
    if (source_ended_) break;
    {
      const std::scoped_lock lock(mutex_);
      unanswered_.push_back(frame);
    }
    open = stream.Write(*frame);
  }
  return absl::OkStatus();
}

absl::Status FrameRelay::Receive(Stream& stream) {
  const int64_t first = answered_;
  for (v1::StreamDepthResponse reply; stream.Read(&reply);) {
    reply.set_frame_index(first + reply.frame_index());
    {
      const std::scoped_lock lock(mutex_);
      const int64_t settled = reply.frame_index() + 1 - answered_;
      if (settled < 1 || settled > unanswered_.size())
        return absl::InternalError("the server answered a frame out of turn");
      unanswered_.erase(unanswered_.begin(), unanswered_.begin() + settled);
      answered_ += settled;
    }
    changed_.notify_one();
    RETURN_IF_ERROR(sink_(reply));
  }
  return absl::OkStatus();
}

}  // namespace fathom
