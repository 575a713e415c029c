#pragma once

#include "fathom/v1/depth.grpc.pb.h"
#include "server/core/service.h"

namespace fathom {

// Passes gRPC calls to the service core, which must outlive this object.
class DepthService final : public v1::DepthService::CallbackService {
 public:
  explicit DepthService(fathom::Service& core) : core_(core) {}

  grpc::ServerUnaryReactor* EstimateDepth(grpc::CallbackServerContext* context,
                                          const v1::EstimateDepthRequest* request,
                                          v1::EstimateDepthResponse* reply) override;

  grpc::ServerBidiReactor<v1::StreamDepthRequest, v1::StreamDepthResponse>* StreamDepth(
      grpc::CallbackServerContext* context) override;

  grpc::ServerUnaryReactor* GetModelInfo(grpc::CallbackServerContext* context,
                                         const v1::GetModelInfoRequest* request,
                                         v1::GetModelInfoResponse* reply) override;

 private:
  fathom::Service& core_;
};

}  // namespace fathom
