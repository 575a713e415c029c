#include "server/depth_service.h"

#include <chrono>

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

DepthService::DepthService(const ServiceOptions& options, const ModelSource& models,
                           Metrics& metrics)
    : options_(options),
      models_(models),
      metrics_(metrics),
      pool_(options.threads, options.queue_limit) {}

grpc::ServerUnaryReactor* DepthService::EstimateDepth(grpc::CallbackServerContext* context,
                                                      const v1::EstimateDepthRequest* request,
                                                      v1::EstimateDepthResponse* reply) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  const Clock::time_point arrival = Clock::now();
  const auto finish = [=, this](const absl::Status& status) {
    metrics_.RequestEnded(MethodLabel(*request, *reply), status.code(), SecondsSince(arrival));
    reactor->Finish(ToGrpc(status));
  };
  metrics_.RequestQueued();
  const bool accepted = pool_.TrySubmit([=, this] {
    metrics_.RequestStarted(SecondsSince(arrival));
    if (std::chrono::system_clock::now() >= context->deadline()) {
      finish(absl::DeadlineExceededError("the deadline passed in the queue"));
    } else if (context->IsCancelled()) {
      finish(absl::CancelledError("cancelled in the queue"));
    } else {
      finish(CatchAs(absl::StatusCode::kInternal, [&] { return Answer(*request, *reply); }));
    }
  });
  if (!accepted) {
    metrics_.RequestRefused();
    context->AddTrailingMetadata(std::string(kRetryHintKey), absl::StrCat(kRetryAfterMs));
    finish(absl::ResourceExhaustedError(
        absl::StrCat("the server's queue is full; retry in ", kRetryAfterMs, " ms")));
  }
  return reactor;
}

grpc::ServerUnaryReactor* DepthService::GetModelInfo(grpc::CallbackServerContext* context,
                                                     const v1::GetModelInfoRequest* /*request*/,
                                                     v1::GetModelInfoResponse* reply) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(ToGrpc(CatchAs(absl::StatusCode::kInternal, [&] { return Describe(*reply); })));
  return reactor;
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
