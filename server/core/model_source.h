#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/model/model.h"
#include "starter/starter.h"

namespace fathom {

struct ModelOptions {
  fs::path store;  // Empty for the starter model.
  StarterOptions starter;
  bool warm = false;  // Whether a version must estimate a test image before it serves.
  // The starter serves `fast` for now if its backbone's first download stalls for this long.
  double max_first_stall_seconds = std::numeric_limits<double>::infinity();
};

// The highest valid version in a store. Current() is thread-safe; one thread calls the rest.
class ModelSource {
 public:
  explicit ModelSource(ModelOptions options) : options_(std::move(options)) {}

  // Since the current version was written.
  double AgeInSeconds() const;

  // Null until a version has loaded. A request keeps what it gets, so it sees one version.
  std::shared_ptr<const Model> Current() const { return current_; }

  struct Changes {
    bool swapped = false;
    std::vector<absl::Status> refusals;
  };

  // Looks at the store again. A refused version is tried again when its files change, and otherwise
  // with back-off, as is a backbone that the starter could not download. If no valid version is
  // left, the one in memory goes on serving. Models are freed here, never by a request. `stop` ends
  // a download.
  Changes Refresh(const std::stop_token& stop = {});

 private:
  // Says when to try again. The pause doubles with each failure.
  class BackOff {
   public:
    bool Due() const { return Clock::now() >= due_; }
    void Failed(std::chrono::seconds max_pause);

   private:
    using Clock = std::chrono::steady_clock;

    std::chrono::seconds pause_{0};
    Clock::time_point due_;
  };

  struct Refusal {
    std::string stamp;
    BackOff retry;
    absl::Status cause;
  };

  absl::StatusOr<Model> Warmed(absl::StatusOr<Model> model) const;
  Changes RefreshStarter(const std::stop_token& stop);
  Changes RefreshStore();
  absl::Status ServeVersion(int64_t version);
  void Serve(Model model);
  void FreeRetired();

  const ModelOptions options_;
  std::optional<fs::file_time_type> written_;
  std::atomic<std::shared_ptr<const Model>> current_;
  std::string current_stamp_;
  std::map<int64_t, Refusal> refusals_;
  std::optional<BackOff> starter_retry_ = BackOff();  // Empty once the starter is whole.
  absl::Status listing_status_;
  std::vector<std::shared_ptr<const Model>> retired_;
};

}  // namespace fathom
