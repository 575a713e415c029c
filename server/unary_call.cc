#include <chrono>
#include <cmath>

#include "engine/rectify/crop.h"
#include "proto/conversions.h"
#include "server/calls.h"
#include "server/reply.h"
#include "server/request.h"

namespace fathom {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The method that ran or, failing that, the one asked for.
std::string_view MethodLabel(const v1::EstimateDepthRequest& request,
                             const v1::EstimateDepthResponse& reply) {
  const v1::Method method = reply.method() ? reply.method() : request.method();
  return method == v1::METHOD_UNSPECIFIED ? "default" : Name(method);
}

class UnaryCall final : public grpc::ServerUnaryReactor {
 public:
  UnaryCall(Resources& resources, grpc::CallbackServerContext& context,
            const v1::EstimateDepthRequest& request, v1::EstimateDepthResponse& reply)
      : resources_(resources), context_(context), request_(request), reply_(reply) {
    const absl::Status admitted = CatchAs(absl::StatusCode::kInternal, [this] { return Admit(); });
    if (!admitted.ok()) End(admitted);
  }

  void OnDone() override {
    resources_.unread_replies.Forget(context_);
    delete this;
  }

 private:
  absl::Status Admit() {
    RETURN_IF_ERROR(resources_.Authenticate(context_));
    ASSIGN_OR_RETURN(options_, ReadOptions(request_, resources_.options.max_pixels,
                                           resources_.options.same_camera));
    ASSIGN_OR_RETURN(memory_, resources_.ReserveForQueue(SentPicture(request_)));
    return resources_.Submit([this](bool others_wait) {
      End(CatchAs(absl::StatusCode::kInternal, [&] { return Work(others_wait); }));
    });
  }

  absl::Status StillWanted() const {
    return context_.IsCancelled() ? absl::CancelledError("cancelled in the queue")
                                  : absl::OkStatus();
  }

  absl::Status Work(bool others_wait) {
    std::atomic<double>& usual = resources_.usual_seconds[request_.method()];
    // In a long queue, every request would otherwise start just in time to finish too late.
    const double left =
        std::chrono::duration<double>(context_.deadline() - std::chrono::system_clock::now())
            .count();
    if (left <= (others_wait ? 1.5 * usual : 0))
      return absl::DeadlineExceededError("the deadline ran out in the queue");
    RETURN_IF_ERROR(StillWanted());
    ASSIGN_OR_RETURN(memory_, resources_.ReserveForWork(SentPicture(request_), request_));
    RETURN_IF_ERROR(StillWanted());
    const Clock::time_point start = Clock::now();
    RETURN_IF_ERROR(Answer());
    RETURN_IF_ERROR(CheckReplySize(reply_));
    // One huge image moves it little.
    const double seconds = SecondsSince(start);
    usual = std::lerp(usual.load(), std::min(seconds, 2 * usual + 0.02), 0.2);
    return absl::OkStatus();
  }

  absl::Status Answer() {
    ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, resources_.CurrentModel());
    RETURN_IF_ERROR(CheckOptions(*model, options_));
    StageTimes times;
    ASSIGN_OR_RETURN(const Image image, ReadPicture(SentPicture(request_), request_,
                                                    DecodingFor(*model, options_), DecodeStill));
    if (request_.has_stereo()) {
      times.Finish(Stage::kDecode);
      StreamedFrame shot = DepthStream(*model, options_).Next(image, times);  // It knows of bars.
      return FillReply(*model, shot.estimate, shot.scene, request_, resources_.metrics, reply_);
    }
    Estimate estimate = EstimateImage(*model, image, options_, times);
    return FillReply(*model, estimate, {image.pixels, estimate.depth_m}, request_,
                     resources_.metrics, reply_);
  }

  void End(const absl::Status& status) {
    // Until the client has read it, the reply is still in memory, twice.
    if (memory_) memory_->KeepForReply(SentPicture(request_).bytes() + 2 * reply_.ByteSizeLong());
    resources_.metrics.RequestEnded(MethodLabel(request_, reply_), status.code(),
                                    SecondsSince(arrival_));
    unread_.Start();
    resources_.unread_replies.Watch(context_, unread_);
    Finish(Conclude(context_, status));
  }

  Resources& resources_;
  grpc::CallbackServerContext& context_;
  const v1::EstimateDepthRequest& request_;
  v1::EstimateDepthResponse& reply_;
  const Clock::time_point arrival_ = Clock::now();
  EstimateOptions options_;
  MemoryLease memory_;
  StallTimer unread_;
};

}  // namespace

grpc::ServerUnaryReactor* StartUnaryCall(Resources& resources, grpc::CallbackServerContext& context,
                                         const v1::EstimateDepthRequest& request,
                                         v1::EstimateDepthResponse& reply) {
  return new UnaryCall(resources, context, request, reply);
}

}  // namespace fathom
