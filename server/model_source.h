#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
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

  // Looks at the store again. A version that was refused as damaged is tried again only once its
  // files change. If no valid version is left, the one in memory goes on serving. Models are freed
  // here, never by a request.
  Changes Refresh();

 private:
  using Clock = std::chrono::steady_clock;

  struct Refusal {
    std::string stamp;
    Clock::time_point retry_at;
  };

  absl::StatusOr<Model> Warmed(absl::StatusOr<Model> model) const;
  Changes LoadStarterOnce();
  void FreeRetired();

  const ModelOptions options_;
  std::optional<fs::file_time_type> written_;
  std::atomic<std::shared_ptr<const Model>> current_;
  std::string current_stamp_;
  std::map<int64_t, Refusal> refusals_;
  absl::Status listing_status_;
  std::vector<std::shared_ptr<const Model>> retired_;
};

}  // namespace fathom
