#pragma once

#include <cstdint>

#include "engine/base/parallel.h"
#include "engine/decode/image.h"
#include "fathom/v1/depth.grpc.pb.h"
#include "server/metrics.h"
#include "server/model_source.h"
#include "server/worker_pool.h"

namespace fathom {

struct ServiceOptions {
  int threads = AvailableCpus();
  int queue_limit = 64;
  int64_t max_pixels = kDefaultMaxPixels;
};

// gRPC's threads only admit a request, and the pool does the work. So health checks and refusals
// are answered at once under any load. `models` and `metrics` outlive the service.
class DepthService final : public v1::DepthService::CallbackService {
 public:
  DepthService(const ServiceOptions& options, const ModelSource& models, Metrics& metrics);

  grpc::ServerUnaryReactor* EstimateDepth(grpc::CallbackServerContext* context,
                                          const v1::EstimateDepthRequest* request,
                                          v1::EstimateDepthResponse* reply) override;

  grpc::ServerUnaryReactor* GetModelInfo(grpc::CallbackServerContext* context,
                                         const v1::GetModelInfoRequest* request,
                                         v1::GetModelInfoResponse* reply) override;

 private:
  absl::StatusOr<std::shared_ptr<const Model>> CurrentModel() const;
  absl::Status Answer(const v1::EstimateDepthRequest& request, v1::EstimateDepthResponse& reply);
  absl::Status Describe(v1::GetModelInfoResponse& reply) const;

  const ServiceOptions options_;
  const ModelSource& models_;
  Metrics& metrics_;
  WorkerPool pool_;
};

}  // namespace fathom
