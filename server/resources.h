// What all of a service's calls share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "engine/base/parallel.h"
#include "engine/base/sleep.h"
#include "engine/decode/image.h"
#include "fathom/v1/depth.pb.h"
#include "server/memory_budget.h"
#include "server/metrics.h"
#include "server/model_source.h"
#include "server/request.h"
#include "server/shot_cache.h"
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
  bool same_camera = false;  // For requests that give no lens.
};

// The status with which a call ends. A refusal for lack of room gains a retry hint.
grpc::Status Conclude(grpc::CallbackServerContext& context, const absl::Status& status);

// gRPC would abort the process on a stream's reply that it can't serialise.
absl::Status CheckReplySize(const google::protobuf::Message& reply);

using MemoryLease = std::unique_ptr<MemoryBudget::Lease>;

// Thread-safe.
struct Resources {
  absl::Status Authenticate(const grpc::CallbackServerContext& context) const;
  absl::StatusOr<std::shared_ptr<const Model>> CurrentModel() const;

  // Sets aside the memory of a picture that is to wait for a worker. It runs on gRPC's threads, so
  // it never waits, and reads nothing of the picture. A stream that is under way has `priority`.
  absl::StatusOr<MemoryLease> ReserveForQueue(SentPicture picture, bool priority = false);

  // Reads the picture's header, and waits for the memory that answering needs. Workers call it.
  absl::StatusOr<MemoryLease> ReserveForWork(SentPicture picture,
                                             const v1::EstimateDepthRequest& request);

  // Queues `job`, or says why not.
  absl::Status Submit(WorkerPool::Job job, bool already_admitted = false);

  // Cancels stalled calls, and reports the memory in use. `housekeeper` calls it.
  void KeepHouse();

  const ServiceOptions options;
  const ModelSource& models;
  const TokenCheck& tokens;
  Metrics& metrics;

  // Each use of memory has its own share, so that none can crowd out another.
  const int64_t eighth_of_memory = (int64_t{options.memory_mib} << 20) / 8;
  MemoryBudget queue_memory{2 * eighth_of_memory};
  MemoryBudget work_memory{5 * eighth_of_memory};  // It also holds replies until they are read.
  ShotCache shots{eighth_of_memory};
  std::atomic<bool> refused_for_memory = false;  // Since the last KeepHouse().

  StallWatch idle_streams;
  StallWatch unread_replies;
  // What the work usually takes, by the method that a request names.
  std::array<std::atomic<double>, v1::Method_ARRAYSIZE> usual_seconds{};
  WorkerPool pool{options.threads, options.queue_limit};
  std::jthread housekeeper = RunEvery(0.1, [this] { KeepHouse(); });
};

}  // namespace fathom
