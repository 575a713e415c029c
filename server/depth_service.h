#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "engine/base/parallel.h"
#include "engine/decode/image.h"
#include "fathom/v1/depth.grpc.pb.h"
#include "server/memory_budget.h"
#include "server/metrics.h"
#include "server/model_source.h"
#include "server/token_check.h"
#include "server/worker_pool.h"

namespace fathom {

struct ServiceOptions {
  int threads = AvailableCpus();
  int queue_limit = 64;
  int memory_mib = 2048;  // For the requests that have been admitted.
  int64_t max_pixels = kDefaultMaxPixels;
};

// gRPC's threads only admit a request, and the pool does the work. So health checks and refusals
// are answered at once under any load. What the constructor is given outlives the service.
class DepthService final : public v1::DepthService::CallbackService {
 public:
  DepthService(const ServiceOptions& options, const ModelSource& models, const TokenCheck& tokens,
               Metrics& metrics);

  grpc::ServerUnaryReactor* EstimateDepth(grpc::CallbackServerContext* context,
                                          const v1::EstimateDepthRequest* request,
                                          v1::EstimateDepthResponse* reply) override;

  grpc::ServerUnaryReactor* GetModelInfo(grpc::CallbackServerContext* context,
                                         const v1::GetModelInfoRequest* request,
                                         v1::GetModelInfoResponse* reply) override;

  // Admits no more, and waits for the requests that were.
  void Drain() { pool_.Drain(); }

 private:
  class Call;

  absl::Status Authenticate(const grpc::CallbackServerContext& context) const;
  absl::StatusOr<std::shared_ptr<const Model>> CurrentModel() const;
  absl::Status Answer(const v1::EstimateDepthRequest& request, v1::EstimateDepthResponse& reply);
  absl::Status Describe(v1::GetModelInfoResponse& reply) const;

  const ServiceOptions options_;
  const ModelSource& models_;
  const TokenCheck& tokens_;
  Metrics& metrics_;
  MemoryBudget memory_;
  // What the work usually takes, by the method that a request names.
  std::array<std::atomic<double>, v1::Method_ARRAYSIZE> usual_seconds_{};
  WorkerPool pool_;
};

}  // namespace fathom
