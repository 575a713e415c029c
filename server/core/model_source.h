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
  fs::path store;  // An empty path selects the starter model.
  StarterOptions starter;
  bool warm = false;  // If true, a version must pass a smoke test before it serves.
  // If the backbone's first download stalls for this long, the starter serves `fast` in the
  // meantime.
  double max_first_stall_seconds = std::numeric_limits<double>::infinity();
};

// Keeps the highest valid version of a store loaded. Current() is thread-safe, and only one thread
// may call the other methods.
class ModelSource {
 public:
  explicit ModelSource(ModelOptions options) : options_(std::move(options)) {}

  // Returns the time since the current version was written, or 0 for the starter model.
  double AgeInSeconds() const;

  // Returns null until a version has loaded. A request keeps the pointer, so it sees one version.
  std::shared_ptr<const Model> Current() const { return current_; }

  struct Changes {
    bool swapped = false;
    std::vector<absl::Status> refusals;
  };

  // Rescans the store. A refused version is retried when its files change, and otherwise with
  // back-off, as is a failed download of the starter's backbone. If no valid version is left, the
  // loaded model goes on serving. Old models are freed here, never by a request. `stop` cancels a
  // download.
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

  absl::StatusOr<Model> SmokeTested(absl::StatusOr<Model> model) const;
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
  // This is empty once the starter has loaded fully.
  std::optional<BackOff> starter_retry_ = BackOff();
  absl::Status listing_status_;
  std::vector<std::shared_ptr<const Model>> retired_;
};

}  // namespace fathom
