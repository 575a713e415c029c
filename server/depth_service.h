#pragma once

#include "server/calls.h"

namespace fathom {

// gRPC's threads only admit a request, and the pool does the work. So health checks and refusals
// are answered at once under any load. What the constructor is given outlives the service.
class DepthService final : public v1::DepthService::CallbackService {
 public:
  DepthService(const ServiceOptions& options, const ModelSource& models, const TokenCheck& tokens,
               Metrics& metrics)
      : resources_{options, models, tokens, metrics} {}

  grpc::ServerUnaryReactor* EstimateDepth(grpc::CallbackServerContext* context,
                                          const v1::EstimateDepthRequest* request,
                                          v1::EstimateDepthResponse* reply) override;

  StreamReactor* StreamDepth(grpc::CallbackServerContext* context) override;

  grpc::ServerUnaryReactor* GetModelInfo(grpc::CallbackServerContext* context,
                                         const v1::GetModelInfoRequest* request,
                                         v1::GetModelInfoResponse* reply) override;

  // Admits no more, and waits for the requests that were.
  void Drain() { resources_.pool.Drain(); }

 private:
  absl::Status Describe(v1::GetModelInfoResponse& reply) const;

  Resources resources_;
};

}  // namespace fathom
