#include "server/resources.h"

#include <chrono>

#include "proto/conversions.h"

namespace fathom {
namespace {

absl::Status Busy(grpc::CallbackServerContext& context, std::string_view what) {
  constexpr int kRetryAfterMs = 50;
  context.AddTrailingMetadata(std::string(kRetryHintKey), absl::StrCat(kRetryAfterMs));
  return absl::ResourceExhaustedError(
      absl::StrCat("the server's ", what, " is full; retry in ", kRetryAfterMs, " ms"));
}

}  // namespace

absl::Status Resources::Authenticate(const grpc::CallbackServerContext& context) const {
  const auto& headers = context.client_metadata();
  const auto header = headers.find("authorization");
  const grpc::string_ref value = header == headers.end() ? "" : header->second;
  if (tokens.Allows({value.data(), value.size()})) return absl::OkStatus();
  return absl::UnauthenticatedError(value.empty() ? "the server needs a bearer token"
                                                  : "the bearer token is not valid");
}

absl::StatusOr<std::shared_ptr<const Model>> Resources::CurrentModel() const {
  std::shared_ptr<const Model> model = models.Current();
  if (model == nullptr) return absl::UnavailableError("the server has no model loaded yet");
  return model;
}

absl::Status Resources::Submit(grpc::CallbackServerContext& context, WorkerPool::Job job,
                               bool already_admitted) {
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
             ? Busy(context, "queue")
             : absl::UnavailableError("the server is stopping");
}

absl::Status Reservation::GrowTo(int64_t bytes, grpc::CallbackServerContext& context) {
  if (bytes <= held_) return absl::OkStatus();
  if (!resources_.memory.TryTake(bytes - held_, held_)) return Busy(context, "memory for requests");
  resources_.metrics.MemoryHeld(bytes - held_);
  held_ = bytes;
  return absl::OkStatus();
}

void Reservation::ShrinkTo(int64_t bytes) {
  if (bytes >= held_) return;
  resources_.memory.Return(held_ - bytes);
  resources_.metrics.MemoryHeld(bytes - held_);
  held_ = bytes;
}

}  // namespace fathom
