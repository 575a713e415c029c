#include "server/model_source.h"

#include <malloc.h>
#include <sys/stat.h>

#include "engine/model/format.h"
#include "engine/model/store.h"
#include "engine/try_out.h"

namespace fathom {
namespace {

// Changes whenever a file of the version is written, replaced, added or made readable.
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

}  // namespace

double ModelSource::AgeInSeconds() const {
  return written_
             ? std::chrono::duration<double>(fs::file_time_type::clock::now() - *written_).count()
             : 0;
}

absl::StatusOr<Model> ModelSource::Warmed(absl::StatusOr<Model> model) const {
  if (model.ok() && options_.warm) {
    RETURN_IF_ERROR(About(absl::StrCat("version ", model->version),
                          CatchAs(absl::StatusCode::kDataLoss, [&] { return TryOut(*model); })));
  }
  return model;
}

void ModelSource::FreeRetired() {
  const int freed =
      std::erase_if(retired_, [](const auto& model) { return model.use_count() == 1; });
  if (freed > 0) malloc_trim(0);  // The allocator would keep most of it.
}

ModelSource::Changes ModelSource::LoadStarterOnce() {
  if (Current() != nullptr) return {};
  absl::StatusOr<Model> model = Warmed(LoadStarter(options_.starter));
  if (!model.ok()) return {.refusals = {model.status()}};
  current_ = std::make_shared<const Model>(*std::move(model));
  return {.swapped = true};
}

ModelSource::Changes ModelSource::Refresh() {
  if (options_.store.empty()) return LoadStarterOnce();
  FreeRetired();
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
    if (stamp == refusal.stamp && Clock::now() < refusal.retry_at) continue;
    absl::StatusOr<Model> model = Warmed(LoadVersion(options_.store, version));
    if (!model.ok()) {
      if (stamp != refusal.stamp) changes.refusals.push_back(model.status());
      // A version that is not itself at fault may have met a shortage of memory or descriptors.
      const bool lasting =
          absl::IsDataLoss(model.status()) || absl::IsFailedPrecondition(model.status());
      refusal = {stamp,
                 lasting ? Clock::time_point::max() : Clock::now() + std::chrono::seconds(5)};
      continue;
    }
    if (auto old = current_.exchange(std::make_shared<const Model>(*std::move(model)))) {
      retired_.push_back(std::move(old));
    }
    std::error_code deleted;
    written_ = fs::last_write_time(VersionFolder(options_.store, version) / kManifestFile, deleted);
    if (deleted) written_.reset();
    refusals_.erase(version);
    current_stamp_ = stamp;
    changes.swapped = true;
    break;
  }
  return changes;
}

}  // namespace fathom
