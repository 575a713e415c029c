#pragma once

#include "server/core/service.h"

namespace fathom {

// Answers one EstimateDepth request. The transport's thread only admits the request, and a worker
// does the rest, so refusals are immediate under any load. The transport keeps this object and its
// arguments alive until the reply has been sent or the client has disconnected.
class UnaryCall {
 public:
  UnaryCall(Service& service, UnaryCaller& caller, const v1::EstimateDepthRequest& request,
            v1::EstimateDepthResponse& reply)
      : service_(service), caller_(caller), request_(request), reply_(reply) {}
  ~UnaryCall() { service_.unread_replies_.Forget(caller_); }

  // Returns at once. Caller::End() follows, on this thread or on a worker.
  void Start();

 private:
  absl::Status Admit();
  absl::Status Work(bool others_wait);
  absl::Status CheckNotCancelled() const;
  void End(const absl::Status& status);

  Service& service_;
  UnaryCaller& caller_;
  const v1::EstimateDepthRequest& request_;
  v1::EstimateDepthResponse& reply_;
  const std::chrono::steady_clock::time_point arrival_ = std::chrono::steady_clock::now();
  EstimateOptions options_;
  MemoryLease memory_;
  int64_t encoded_bytes_ = 0;
  StallTimer unread_;
};

}  // namespace fathom
