#include "server/core/unary_call.h"

#include <chrono>
#include <cmath>

#include "proto/conversions.h"
#include "server/core/answer.h"
#include "server/core/reply.h"
#include "server/core/request.h"

namespace fathom {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Returns the name of the method that ran or, if none did, of the method that was requested.
std::string_view MethodLabel(const v1::EstimateDepthRequest& request,
                             const v1::EstimateDepthResponse& reply) {
  const v1::Method method = reply.method() ? reply.method() : request.method();
  return method == v1::METHOD_UNSPECIFIED ? "default" : Name(method);
}

}  // namespace

void UnaryCall::Start() {
  const absl::Status admitted = CatchAs(absl::StatusCode::kInternal, [this] { return Admit(); });
  if (!admitted.ok()) End(admitted);
}

absl::Status UnaryCall::Admit() {
  RETURN_IF_ERROR(service_.Authenticate(caller_.authorization()));
  ASSIGN_OR_RETURN(options_, ReadStillOptions(request_, service_.options_.defaults));
  ASSIGN_OR_RETURN(memory_, service_.ReserveForQueue(SentPicture(request_)));
  return service_.Submit([this](bool others_wait) {
    End(CatchAs(absl::StatusCode::kInternal, [&] { return Work(others_wait); }));
  });
}

absl::Status UnaryCall::CheckNotCancelled() const {
  return caller_.cancelled() ? absl::CancelledError("cancelled in the queue") : absl::OkStatus();
}

absl::Status UnaryCall::Work(bool others_wait) {
  std::atomic<double>& usual =
      service_.usual_seconds_[request_.method()][static_cast<int>(options_.quality)];
  // Drop a request that is unlikely to meet its deadline. In a long queue, every request would
  // otherwise start just before its deadline and finish too late.
  const double left =
      std::chrono::duration<double>(caller_.deadline() - std::chrono::system_clock::now()).count();
  if (left <= (others_wait ? 1.5 * usual : 0))
    return absl::DeadlineExceededError("the deadline ran out in the queue");
  RETURN_IF_ERROR(CheckNotCancelled());
  ASSIGN_OR_RETURN(memory_, service_.ReserveForWork(SentPicture(request_), request_,
                                                    caller_.encoding_bytes_per_pixel()));
  RETURN_IF_ERROR(CheckNotCancelled());
  const Clock::time_point start = Clock::now();
  ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, service_.CurrentModel());
  RETURN_IF_ERROR(
      AnswerStill(*model, SentPicture(request_), request_, options_, service_.metrics_, reply_));
  RETURN_IF_ERROR(CheckReplySize(reply_));
  ASSIGN_OR_RETURN(encoded_bytes_, caller_.Encode());
  // The sample is capped, so that one huge image barely moves the average.
  const double seconds = SecondsSince(start);
  usual = std::lerp(usual.load(), std::min(seconds, 2 * usual + 0.02), 0.2);
  return absl::OkStatus();
}

void UnaryCall::End(const absl::Status& status) {
  // Until the client has read the reply, it is in memory twice.
  if (memory_)
    memory_->KeepForReply(SentPicture(request_).bytes() + 2 * reply_.ByteSizeLong() +
                          encoded_bytes_);
  service_.metrics_.RequestEnded(MethodLabel(request_, reply_), status.code(),
                                 SecondsSince(arrival_));
  unread_.Start();
  service_.unread_replies_.Watch(caller_, unread_);
  caller_.End(status);
}

}  // namespace fathom
