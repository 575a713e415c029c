#include "server/core/model_source.h"

#include <malloc.h>
#include <sys/stat.h>

#include <algorithm>

#include "engine/model/format.h"
#include "engine/model/store.h"
#include "engine/smoke_test.h"

namespace fathom {
namespace {

// Returns a string that changes whenever a file in `folder` is written, replaced, added or made
// readable.
std::string Stamp(const fs::path& folder) {
  std::string stamp = folder;
  for (const fs::path& file : ListFiles(folder).files) {
    struct stat facts{};
    stat(file.c_str(), &facts);
    absl::StrAppend(&stamp, " ", facts.st_ino, ":", facts.st_size, ":", facts.st_ctim.tv_sec, ".",
                    facts.st_ctim.tv_nsec);
  }
  return stamp;
}

constexpr std::chrono::seconds kMaxPauseIfOffline(120);

bool IsDamaged(const absl::Status& cause) {
  return absl::IsDataLoss(cause) || absl::IsFailedPrecondition(cause);
}

bool IsUnreadable(const absl::Status& cause) {
  return !IsDamaged(cause) && !absl::IsNotFound(cause);
}

// Every version is retried, because even a wrong checksum may come from a bad read. A damaged
// version waits longer, because each attempt reads the whole file and will most likely fail again.
std::chrono::seconds MaxPauseAfter(const absl::Status& cause) {
  return std::chrono::seconds(IsDamaged(cause) ? 300 : 5);
}

}  // namespace

void ModelSource::BackOff::Failed(std::chrono::seconds max_pause) {
  pause_ = std::clamp(2 * pause_, std::chrono::seconds(1), max_pause);
  due_ = Clock::now() + pause_;
}

double ModelSource::AgeInSeconds() const {
  return written_
             ? std::chrono::duration<double>(fs::file_time_type::clock::now() - *written_).count()
             : 0;
}

absl::StatusOr<Model> ModelSource::SmokeTested(absl::StatusOr<Model> model) const {
  if (model.ok() && options_.warm) {
    RETURN_IF_ERROR(About(absl::StrCat("version ", model->version),
                          CatchAs(absl::StatusCode::kInternal, [&] { return SmokeTest(*model); })));
  }
  return model;
}

void ModelSource::FreeRetired() {
  const int freed =
      std::erase_if(retired_, [](const auto& model) { return model.use_count() == 1; });
  if (freed > 0) malloc_trim(0);  // Otherwise the allocator would keep most of the memory.
}

void ModelSource::Serve(Model model) {
  if (auto old = current_.exchange(std::make_shared<const Model>(std::move(model))))
    retired_.push_back(std::move(old));
}

ModelSource::Changes ModelSource::Refresh(const std::stop_token& stop) {
  FreeRetired();
  return options_.store.empty() ? RefreshStarter(stop) : RefreshStore();
}

ModelSource::Changes ModelSource::RefreshStarter(const std::stop_token& stop) {
  if (!starter_retry_ || !starter_retry_->Due()) return {};
  const bool first = Current() == nullptr;
  bool offline = false;
  StarterOptions starter = options_.starter;
  starter.on_offline = [&](std::string_view why) {
    offline = true;
    if (first) options_.starter.on_offline(why);
  };
  if (stop.stop_possible()) starter.limits.stop = stop;
  if (first) {
    double& seconds = starter.limits.max_seconds_without_progress;
    seconds = std::min(seconds, options_.max_first_stall_seconds);
  }
  absl::StatusOr<Model> model =
      CatchAs(absl::StatusCode::kInternal, [&] { return LoadStarter(starter); });
  starter_retry_->Failed(kMaxPauseIfOffline);
  if (offline && !first) return {};
  model = SmokeTested(std::move(model));
  if (!model.ok()) return {.refusals = {model.status()}};
  if (!offline) starter_retry_.reset();
  Serve(*std::move(model));
  return {.swapped = true};
}

absl::Status ModelSource::ServeVersion(int64_t version) {
  ASSIGN_OR_RETURN(Model model, SmokeTested(LoadVersion(options_.store, version)));
  Serve(std::move(model));
  std::error_code deleted;
  written_ = fs::last_write_time(VersionFolder(options_.store, version) / kManifestFile, deleted);
  if (deleted) written_.reset();
  return absl::OkStatus();
}

ModelSource::Changes ModelSource::RefreshStore() {
  Changes changes;
  const absl::StatusOr<std::vector<int64_t>> versions = ListVersions(options_.store);
  if (!versions.ok() && versions.status() != listing_status_) {
    changes.refusals.push_back(versions.status());
  }
  listing_status_ = versions.status();
  if (!versions.ok()) return changes;

  for (const int64_t version : *versions) {
    const std::string stamp = Stamp(VersionFolder(options_.store, version));
    if (stamp == current_stamp_) break;
    Refusal& refusal = refusals_[version];
    const bool changed = stamp != refusal.stamp;
    if (changed) refusal = {stamp};
    if (refusal.retry.Due()) {
      refusal.cause = ServeVersion(version);
      if (refusal.cause.ok()) {
        refusals_.erase(version);
        current_stamp_ = stamp;
        changes.swapped = true;
        break;
      }
      if (changed) changes.refusals.push_back(refusal.cause);
      refusal.retry.Failed(MaxPauseAfter(refusal.cause));
    }
    // A failure to reread the version in memory is no reason to roll back.
    const std::shared_ptr<const Model> current = Current();
    if (current != nullptr && current->version == version && IsUnreadable(refusal.cause)) break;
  }
  return changes;
}

}  // namespace fathom
