// What all of a service's calls share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "engine/base/parallel.h"
#include "engine/decode/image.h"
#include "fathom/v1/depth.pb.h"
#include "server/memory_budget.h"
#include "server/metrics.h"
#include "server/model_source.h"
#include "server/stall_watch.h"
#include "server/token_check.h"
#include "server/worker_pool.h"

namespace fathom {

struct ServiceOptions {
  int threads = AvailableCpus();
  int queue_limit = 64;
  int memory_mib = 2048;  // For the requests that have been admitted.
  int64_t max_pixels = kDefaultMaxPixels;
  double stall_seconds = 600;
};

// Thread-safe.
struct Resources {
  absl::Status Authenticate(const grpc::CallbackServerContext& context) const;
  absl::StatusOr<std::shared_ptr<const Model>> CurrentModel() const;

  // Queues `job`, or says why not.
  absl::Status Submit(grpc::CallbackServerContext& context, WorkerPool::Job job,
                      bool already_admitted = false);

  const ServiceOptions options;
  const ModelSource& models;
  const TokenCheck& tokens;
  Metrics& metrics;
  MemoryBudget memory{int64_t{options.memory_mib} << 20};
  StallWatch stalls;
  // What the work usually takes, by the method that a request names.
  std::array<std::atomic<double>, v1::Method_ARRAYSIZE> usual_seconds{};
  WorkerPool pool{options.threads, options.queue_limit};
};

// One call's part of the memory budget. One thread calls it at a time.
class Reservation {
 public:
  explicit Reservation(Resources& resources) : resources_(resources) {}

  absl::Status GrowTo(int64_t bytes, grpc::CallbackServerContext& context);
  void ShrinkTo(int64_t bytes);

 private:
  Resources& resources_;
  int64_t held_ = 0;
};

}  // namespace fathom
