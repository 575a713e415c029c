#include "server/core/service.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "engine/base/team.h"
#include "proto/cameras.h"
#include "server/core/reply.h"

namespace fathom {
namespace {

constexpr std::string_view kBusyPayload = "fathom/busy";

absl::StatusOr<MemoryLease> LeaseOrBusy(MemoryLease lease, std::atomic<bool>& refused) {
  if (lease != nullptr) return lease;
  refused = true;
  return Busy("memory for requests");
}

}  // namespace

absl::Status Busy(std::string_view what) {
  absl::Status busy = absl::ResourceExhaustedError(absl::StrCat("the server's ", what, " is full"));
  busy.SetPayload(kBusyPayload, {});
  return busy;
}

bool IsBusy(const absl::Status& status) { return status.GetPayload(kBusyPayload).has_value(); }

Service::Service(ServiceOptions options) : options_(std::move(options)) {
  metrics_.Started(options_.threads);
}

ModelSource::Changes Service::RefreshModel(const std::stop_token& stop) {
  ModelSource::Changes changes = models_.Refresh(stop);
  metrics_.ModelsRefused(changes.refusals.size());
  if (const auto model = models_.Current())
    metrics_.Serving(model->version, models_.AgeInSeconds());
  return changes;
}

absl::Status Service::GetModelInfo(std::string_view authorization,
                                   v1::GetModelInfoResponse& reply) const {
  RETURN_IF_ERROR(Authenticate(authorization));
  ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, CurrentModel());
  WriteCamera(options_.defaults.camera(), reply);
  return CatchAs(absl::StatusCode::kInternal, [&] { return FillModelInfo(*model, reply); });
}

absl::Status Service::Authenticate(std::string_view authorization) const {
  if (tokens_.Allows(authorization)) return absl::OkStatus();
  return absl::UnauthenticatedError(authorization.empty() ? "the server needs a bearer token"
                                                          : "the bearer token is not valid");
}

absl::StatusOr<std::shared_ptr<const Model>> Service::CurrentModel() const {
  std::shared_ptr<const Model> model = models_.Current();
  if (model == nullptr) return absl::UnavailableError("the server has no model loaded yet");
  return model;
}

absl::StatusOr<MemoryLease> Service::ReserveForQueue(SentPicture picture, bool priority) {
  return LeaseOrBusy(queue_memory_.TryTake(picture.bytes(), priority), refused_for_memory_);
}

absl::StatusOr<MemoryLease> Service::ReserveForWork(SentPicture picture,
                                                    const v1::EstimateDepthRequest& request,
                                                    int extra_per_pixel) {
  ASSIGN_OR_RETURN(const int64_t bytes,
                   BytesNeeded(picture, request, options_.defaults.max_pixels, extra_per_pixel));
  return LeaseOrBusy(work_memory_.Take(bytes), refused_for_memory_);
}

absl::Status Service::Submit(WorkerPool::Job job, bool already_admitted) {
  using Clock = std::chrono::steady_clock;
  metrics_.RequestQueued();
  const WorkerPool::Submitted submitted = pool_.TrySubmit(
      [this, job = std::move(job), queued = Clock::now()](bool others_wait) {
        metrics_.RequestStarted(std::chrono::duration<double>(Clock::now() - queued).count());
        const Team team(options_.threads);
        job(others_wait);
      },
      already_admitted);
  if (submitted == WorkerPool::Submitted::kYes) return absl::OkStatus();
  metrics_.RequestRefused();
  return submitted == WorkerPool::Submitted::kFull
             ? Busy("queue")
             : absl::UnavailableError("the server is stopping");
}

void Service::Sweep() {
  // When memory is full, unread replies block other calls, so slow readers get far less time.
  constexpr double kShareOfTimeWhenFull = 1.0 / 60;
  const bool full = refused_for_memory_.exchange(false);
  unread_replies_.CancelAfter(options_.stall_seconds * (full ? kShareOfTimeWhenFull : 1));
  idle_streams_.CancelAfter(options_.stall_seconds);
  metrics_.MemoryHeld(queue_memory_.taken() + work_memory_.taken() + shots_.bytes());
}

}  // namespace fathom
