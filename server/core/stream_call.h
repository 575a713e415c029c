#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "server/core/answer.h"
#include "server/core/service.h"

namespace fathom {

// Answers the frames of one StreamDepth call, in order. A frame passes through five stages: being
// read, waiting, being processed, ready and being written. Each stage holds one frame, so a client
// that stops reading is soon blocked from writing. A stream uses a worker and request memory only
// while it has a frame.
//
// A StreamCall is thread-safe. It must be owned by a shared_ptr, since a worker may still hold its
// lock when the transport has finished with it.
class StreamCall : public std::enable_shared_from_this<StreamCall> {
 public:
  // `caller` must live until Close().
  StreamCall(Service& service, StreamCaller& caller) : service_(service), caller_(caller) {}

  void Start();

  // The transport reports its events through these methods. `ok` is false once the client has
  // finished sending or has disconnected.
  void OnReceived(bool ok);
  void OnSent(bool ok);
  void OnCancelled();

  // The transport calls this last, after Caller::End().
  void Close();

 private:
  struct NumberedFrame {
    v1::StreamDepthRequest message;
    int64_t index;
    MemoryLease memory;
  };

  struct Reply {
    v1::StreamDepthResponse message;
    MemoryLease memory;
  };

  absl::Status Admit();

  // These two run on a worker, without the lock.
  void Work(NumberedFrame& sent);
  absl::StatusOr<Reply> Answer(NumberedFrame sent);

  // Runs `event` under the lock, and then starts whatever can now start.
  void Step(const std::function<absl::Status()>& event);

  Service& service_;
  StreamCaller& caller_;

  // These are set before the first frame, and after that only read.
  std::shared_ptr<const Model> model_;
  StreamPlan plan_;

  StallTimer idle_;
  StallTimer unread_;

  std::mutex mutex_;
  v1::StreamDepthRequest incoming_;
  std::shared_ptr<NumberedFrame> waiting_;
  std::optional<Reply> ready_;
  std::optional<Reply> writing_;
  int64_t received_ = 0;
  bool planned_ = false;
  bool reading_ = false;
  bool working_ = false;
  bool input_ended_ = false;
  bool finished_ = false;
  absl::Status failure_;
};

}  // namespace fathom
