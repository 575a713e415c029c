#include "server/resources.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include <absl/strings/numbers.h>

#include "proto/conversions.h"

namespace fathom {
namespace {

// Empty if the request has no such header.
std::string_view HeaderOf(const grpc::CallbackServerContext& context, const char* name) {
  const auto& headers = context.client_metadata();
  const auto header = headers.find(name);
  return header == headers.end() ? ""
                                 : std::string_view(header->second.data(), header->second.size());
}

// The payload tells Conclude() that another attempt may succeed.
absl::Status Busy(std::string_view what) {
  absl::Status busy = absl::ResourceExhaustedError(absl::StrCat("the server's ", what, " is full"));
  busy.SetPayload(kRetryHintKey, {});
  return busy;
}

absl::StatusOr<MemoryLease> LeaseOrBusy(MemoryLease lease, std::atomic<bool>& refused) {
  if (lease != nullptr) return lease;
  refused = true;
  return Busy("memory for requests");
}

}  // namespace

grpc::Status Conclude(grpc::CallbackServerContext& context, const absl::Status& status) {
  if (!status.GetPayload(kRetryHintKey)) return ToGrpc(status);
  // A stock client makes five attempts at most, and takes the hint in place of its own back-off. So
  // the hint grows with the attempts that it reports.
  constexpr std::array kRetryAfterMs = {50, 250, 1000, 3000};
  size_t attempts = 0;
  if (!absl::SimpleAtoi(HeaderOf(context, "grpc-previous-rpc-attempts"), &attempts)) attempts = 0;
  const int ms = kRetryAfterMs[std::min(attempts, kRetryAfterMs.size() - 1)];
  context.AddTrailingMetadata(std::string(kRetryHintKey), absl::StrCat(ms));
  return {grpc::RESOURCE_EXHAUSTED, absl::StrCat(status.message(), "; retry in ", ms, " ms")};
}

absl::Status CheckReplySize(const google::protobuf::Message& reply) {
  if (reply.ByteSizeLong() <= std::numeric_limits<int>::max()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the reply would be over the 2 GiB that gRPC can send; leave out full_size");
}

absl::Status Resources::Authenticate(const grpc::CallbackServerContext& context) const {
  const std::string_view value = HeaderOf(context, "authorization");
  if (tokens.Allows(value)) return absl::OkStatus();
  return absl::UnauthenticatedError(value.empty() ? "the server needs a bearer token"
                                                  : "the bearer token is not valid");
}

absl::StatusOr<std::shared_ptr<const Model>> Resources::CurrentModel() const {
  std::shared_ptr<const Model> model = models.Current();
  if (model == nullptr) return absl::UnavailableError("the server has no model loaded yet");
  return model;
}

absl::StatusOr<MemoryLease> Resources::ReserveForQueue(SentPicture picture, bool priority) {
  return LeaseOrBusy(queue_memory.TryTake(picture.bytes(), priority), refused_for_memory);
}

absl::StatusOr<MemoryLease> Resources::ReserveForWork(SentPicture picture,
                                                      const v1::EstimateDepthRequest& request) {
  ASSIGN_OR_RETURN(const int64_t bytes, BytesNeeded(picture, request, options.max_pixels));
  return LeaseOrBusy(work_memory.Take(bytes), refused_for_memory);
}

absl::Status Resources::Submit(WorkerPool::Job job, bool already_admitted) {
  using Clock = std::chrono::steady_clock;
  metrics.RequestQueued();
  const WorkerPool::Submitted submitted = pool.TrySubmit(
      [this, job = std::move(job), queued = Clock::now()](bool others_wait) {
        metrics.RequestStarted(std::chrono::duration<double>(Clock::now() - queued).count());
        job(others_wait);
      },
      already_admitted);
  if (submitted == WorkerPool::Submitted::kYes) return absl::OkStatus();
  metrics.RequestRefused();
  return submitted == WorkerPool::Submitted::kFull
             ? Busy("queue")
             : absl::UnavailableError("the server is stopping");
}

void Resources::KeepHouse() {
  // A client that does not read gets far less time once its reply costs others their turn.
  constexpr double kShareOfTimeWhenFull = 1.0 / 60;
  const bool full = refused_for_memory.exchange(false);
  unread_replies.CancelAfter(options.stall_seconds * (full ? kShareOfTimeWhenFull : 1));
  idle_streams.CancelAfter(options.stall_seconds);
  metrics.MemoryHeld(queue_memory.taken() + work_memory.taken() + shots.bytes());
}

}  // namespace fathom
