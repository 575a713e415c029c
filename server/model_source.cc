#include "server/model_source.h"

#include <sys/stat.h>

#include "engine/model/store.h"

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

ModelSource::Changes ModelSource::LoadStarterOnce() {
  if (Current() != nullptr) return {};
  absl::StatusOr<Model> model = LoadStarter(starter_);
  if (!model.ok()) return {.refusals = {model.status()}};
  current_ = std::make_shared<const Model>(*std::move(model));
  return {.swapped = true};
}

ModelSource::Changes ModelSource::Refresh() {
  if (store_.empty()) return LoadStarterOnce();
  std::erase_if(retired_, [](const auto& model) { return model.use_count() == 1; });
  Changes changes;
  const absl::StatusOr<std::vector<int64_t>> versions = ListVersions(store_);
  if (!versions.ok() && versions.status() != listing_status_) {
    changes.refusals.push_back(versions.status());
  }
  listing_status_ = versions.status();
  if (!versions.ok()) return changes;

  for (const int64_t version : *versions) {
    const std::string stamp = Stamp(VersionFolder(store_, version));
    if (stamp == current_stamp_) break;
    Refusal& refusal = refusals_[version];
    if (stamp == refusal.stamp && Clock::now() < refusal.retry_at) continue;
    absl::StatusOr<Model> model = LoadVersion(store_, version);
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
    current_stamp_ = stamp;
    changes.swapped = true;
    break;
  }
  return changes;
}

}  // namespace fathom
