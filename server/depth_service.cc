#include "server/depth_service.h"

#include <chrono>
#include <cmath>

#include <nlohmann/json.hpp>

#include "engine/estimator.h"
#include "proto/conversions.h"
#include "server/reply.h"

namespace fathom {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kRetryAfterMs = 50;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The method that ran or, failing that, the one asked for.
std::string_view MethodLabel(const v1::EstimateDepthRequest& request,
                             const v1::EstimateDepthResponse& reply) {
  const v1::Method method = reply.method() ? reply.method() : request.method();
  return method == v1::METHOD_UNSPECIFIED ? "default" : Name(method);
}

}  // namespace

// One EstimateDepth, from its arrival until gRPC has sent the reply. It deletes itself.
class DepthService::Call final : public grpc::ServerUnaryReactor {
 public:
  Call(DepthService& service, grpc::CallbackServerContext& context,
       const v1::EstimateDepthRequest& request, v1::EstimateDepthResponse& reply)
      : service_(service), context_(context), request_(request), reply_(reply) {
    const absl::Status admitted = CatchAs(absl::StatusCode::kInternal, [this] { return Admit(); });
    if (!admitted.ok()) End(admitted);
  }

  void OnDone() override {
    Release(held_bytes_);
    delete this;
  }

 private:
  absl::Status Admit() {
    RETURN_IF_ERROR(service_.Authenticate(context_));
    RETURN_IF_ERROR(ReadOptions(request_).status());
    ASSIGN_OR_RETURN(const int64_t bytes, BytesNeeded(request_, service_.options_.max_pixels));
    if (!service_.memory_.TryTake(bytes)) return Busy("memory for requests");
    held_bytes_ = bytes;
    service_.metrics_.MemoryHeld(bytes);
    service_.metrics_.RequestQueued();
    const WorkerPool::Submitted submitted = service_.pool_.TrySubmit([this](bool others_wait) {
      End(CatchAs(absl::StatusCode::kInternal, [&] { return Work(others_wait); }));
    });
    if (submitted == WorkerPool::Submitted::kYes) return absl::OkStatus();
    service_.metrics_.RequestRefused();
    return submitted == WorkerPool::Submitted::kFull
               ? Busy("queue")
               : absl::UnavailableError("the server is stopping");
  }

  absl::Status Busy(std::string_view what) {
    context_.AddTrailingMetadata(std::string(kRetryHintKey), absl::StrCat(kRetryAfterMs));
    return absl::ResourceExhaustedError(
        absl::StrCat("the server's ", what, " is full; retry in ", kRetryAfterMs, " ms"));
  }

  absl::Status Work(bool others_wait) {
    service_.metrics_.RequestStarted(SecondsSince(arrival_));
    std::atomic<double>& usual = service_.usual_seconds_[request_.method()];
    // In a long queue, every request would otherwise start just in time to finish too late.
    const double left =
        std::chrono::duration<double>(context_.deadline() - std::chrono::system_clock::now())
            .count();
    if (left <= (others_wait ? 1.5 * usual : 0))
      return absl::DeadlineExceededError("the deadline ran out in the queue");
    if (context_.IsCancelled()) return absl::CancelledError("cancelled in the queue");
    const Clock::time_point start = Clock::now();
    RETURN_IF_ERROR(service_.Answer(request_, reply_));
    // One huge image moves it little.
    const double seconds = SecondsSince(start);
    usual = std::lerp(usual.load(), std::min(seconds, 2 * usual + 0.02), 0.2);
    return absl::OkStatus();
  }

  void End(const absl::Status& status) {
    // Until the client has read it, the reply is still in memory, twice.
    const int64_t kept = request_.image().size() + 2 * reply_.ByteSizeLong();
    Release(std::max<int64_t>(held_bytes_ - kept, 0));
    service_.metrics_.RequestEnded(MethodLabel(request_, reply_), status.code(),
                                   SecondsSince(arrival_));
    Finish(ToGrpc(status));
  }

  void Release(int64_t bytes) {
    held_bytes_ -= bytes;
    service_.memory_.Return(bytes);
    service_.metrics_.MemoryHeld(-bytes);
  }

  DepthService& service_;
  grpc::CallbackServerContext& context_;
  const v1::EstimateDepthRequest& request_;
  v1::EstimateDepthResponse& reply_;
  const Clock::time_point arrival_ = Clock::now();
  int64_t held_bytes_ = 0;
};

DepthService::DepthService(const ServiceOptions& options, const ModelSource& models,
                           const TokenCheck& tokens, Metrics& metrics)
    : options_(options),
      models_(models),
      tokens_(tokens),
      metrics_(metrics),
      memory_(int64_t{options.memory_mib} << 20),
      pool_(options.threads, options.queue_limit) {}

grpc::ServerUnaryReactor* DepthService::EstimateDepth(grpc::CallbackServerContext* context,
                                                      const v1::EstimateDepthRequest* request,
                                                      v1::EstimateDepthResponse* reply) {
  return new Call(*this, *context, *request, *reply);
}

grpc::ServerUnaryReactor* DepthService::GetModelInfo(grpc::CallbackServerContext* context,
                                                     const v1::GetModelInfoRequest* /*request*/,
                                                     v1::GetModelInfoResponse* reply) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(ToGrpc(CatchAs(absl::StatusCode::kInternal, [&] {
    RETURN_IF_ERROR(Authenticate(*context));
    return Describe(*reply);
  })));
  return reactor;
}

absl::Status DepthService::Authenticate(const grpc::CallbackServerContext& context) const {
  const auto& headers = context.client_metadata();
  const auto header = headers.find("authorization");
  const grpc::string_ref value = header == headers.end() ? "" : header->second;
  if (tokens_.Allows({value.data(), value.size()})) return absl::OkStatus();
  return absl::UnauthenticatedError(value.empty() ? "the server needs a bearer token"
                                                  : "the bearer token is not valid");
}

absl::StatusOr<std::shared_ptr<const Model>> DepthService::CurrentModel() const {
  std::shared_ptr<const Model> model = models_.Current();
  if (model == nullptr) return absl::UnavailableError("the server has no model loaded yet");
  return model;
}

absl::Status DepthService::Answer(const v1::EstimateDepthRequest& request,
                                  v1::EstimateDepthResponse& reply) {
  ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, CurrentModel());
  ASSIGN_OR_RETURN(EstimateOptions options, ReadOptions(request));
  options.max_pixels = options_.max_pixels;
  ASSIGN_OR_RETURN(Estimate estimate, fathom::EstimateDepth(*model, request.image(), options));
  reply.set_model_version(model->version);
  RETURN_IF_ERROR(FillReply(estimate, request, reply));
  estimate.times.Finish(Stage::kEncode);
  metrics_.Estimated(estimate.times, estimate.verdict, estimate.trace.prior.views);
  return absl::OkStatus();
}

absl::Status DepthService::Describe(v1::GetModelInfoResponse& reply) const {
  ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, CurrentModel());
  reply.set_model_version(model->version);
  for (const Method method : MethodsOf(*model)) reply.add_methods(ToProto(method));
  for (const auto& mean : model->mean_depths.rowwise()) {
    FillFloats(AsPlane(mean.transpose(), kCoarseGrid), kCoarseGrid.size(),
               *reply.add_mean_depths());
  }
  auto manifest = nlohmann::ordered_json::parse(model->manifest);
  for (auto& dataset : manifest.at("data")) dataset.erase("name");  // Part of a path.
  reply.set_manifest_json(manifest.dump());
  return absl::OkStatus();
}

}  // namespace fathom
