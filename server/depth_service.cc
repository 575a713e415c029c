#include "server/depth_service.h"

#include <nlohmann/json.hpp>

#include "proto/conversions.h"
#include "server/calls.h"
#include "server/reply.h"

namespace fathom {

grpc::ServerUnaryReactor* DepthService::EstimateDepth(grpc::CallbackServerContext* context,
                                                      const v1::EstimateDepthRequest* request,
                                                      v1::EstimateDepthResponse* reply) {
  return StartUnaryCall(resources_, *context, *request, *reply);
}

StreamReactor* DepthService::StreamDepth(grpc::CallbackServerContext* context) {
  return StartStreamCall(resources_, *context);
}

grpc::ServerUnaryReactor* DepthService::GetModelInfo(grpc::CallbackServerContext* context,
                                                     const v1::GetModelInfoRequest* /*request*/,
                                                     v1::GetModelInfoResponse* reply) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(ToGrpc(CatchAs(absl::StatusCode::kInternal, [&] {
    RETURN_IF_ERROR(resources_.Authenticate(*context));
    return Describe(*reply);
  })));
  return reactor;
}

absl::Status DepthService::Describe(v1::GetModelInfoResponse& reply) const {
  ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, resources_.CurrentModel());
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
