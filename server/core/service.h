// The service core is independent of any transport. It holds what all calls share: the current
// model, the tokens, the workers, the memory budgets and the metrics. UnaryCall and StreamCall use
// it.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <thread>

#include "engine/base/parallel.h"
#include "engine/base/sleep.h"
#include "server/core/memory_budget.h"
#include "server/core/metrics.h"
#include "server/core/model_source.h"
#include "server/core/request.h"
#include "server/core/shot_cache.h"
#include "server/core/stall_watch.h"
#include "server/core/token_check.h"
#include "server/core/worker_pool.h"

namespace fathom {

// A stopping server gives its clients this long to read their replies.
inline constexpr std::chrono::seconds kStopGrace(10);

struct ServiceOptions {
  ModelOptions models;
  fs::path token_file;  // Without a token file, anyone may call.
  int threads = AvailableCpus();
  int queue_limit = 64;
  int memory_mib = 2048;  // This limits the total memory of the admitted requests.
  double stall_seconds = 600;
  EstimateOptions defaults;  // A request's fields override these defaults.
};

// Returns the status of a call that is refused because `what` is full.
absl::Status Busy(std::string_view what);

// Returns whether a call was refused only for lack of room, so that another attempt may succeed.
bool IsBusy(const absl::Status& status);

using MemoryLease = std::unique_ptr<MemoryBudget::Lease>;

// A Service is thread-safe, except that only one thread at a time may run each Refresh method.
class Service {
 public:
  // Calls get UNAVAILABLE until RefreshModel() finds a model.
  explicit Service(ServiceOptions options);

  // Swaps in the highest valid version. `stop` cancels a download.
  ModelSource::Changes RefreshModel(const std::stop_token& stop = {});
  absl::Status RefreshTokens() { return tokens_.Refresh(); }

  absl::Status Authenticate(std::string_view authorization) const;

  // Counts a request that its transport refused before it became a call.
  void CountRefusal(absl::StatusCode code) { metrics_.Count("default", code); }

  absl::Status GetModelInfo(std::string_view authorization, v1::GetModelInfoResponse& reply) const;

  // Stops admitting calls, and waits for the admitted calls to finish.
  void Drain() { pool_.Drain(); }

  absl::StatusOr<std::shared_ptr<const Model>> CurrentModel() const;
  const Metrics& metrics() const { return metrics_; }

 private:
  friend class UnaryCall;
  friend class StreamCall;

  // Reserves memory for a picture that will wait for a worker. This runs on the transport's
  // threads, so it never blocks and never parses the picture. A stream in progress has `priority`.
  absl::StatusOr<MemoryLease> ReserveForQueue(SentPicture picture, bool priority = false);

  // Reads the picture's header, and waits for the memory that the estimate needs. A worker calls
  // this.
  absl::StatusOr<MemoryLease> ReserveForWork(SentPicture picture,
                                             const v1::EstimateDepthRequest& request,
                                             int extra_per_pixel = 0);

  // Queues `job`, or says why it can't.
  absl::Status Submit(WorkerPool::Job job, bool already_admitted = false);

  // Cancels stalled calls, and reports the memory in use.
  void Sweep();

  const ServiceOptions options_;
  Metrics metrics_;
  ModelSource models_{options_.models};
  TokenCheck tokens_{options_.token_file};

  // Each use of memory has its own share, so that none can crowd out another.
  const int64_t eighth_of_memory_ = (int64_t{options_.memory_mib} << 20) / 8;
  MemoryBudget queue_memory_{2 * eighth_of_memory_};
  MemoryBudget work_memory_{5 * eighth_of_memory_};  // It also holds replies until they are read.
  ShotCache shots_{eighth_of_memory_};
  std::atomic<bool> refused_for_memory_ = false;  // Sweep() resets it.

  StallWatch idle_streams_;
  StallWatch unread_replies_;
  // This is a moving average of the processing time, by the request's method and quality.
  std::array<std::array<std::atomic<double>, kQualityNames.size()>, v1::Method_ARRAYSIZE>
      usual_seconds_{};
  WorkerPool pool_{options_.threads, options_.queue_limit};
  std::jthread sweeper_ = RunEvery(0.1, [this] { Sweep(); });
};

}  // namespace fathom
