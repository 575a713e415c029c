#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/model/model.h"
#include "starter/starter.h"

namespace fathom {

// The highest valid version in a store. Current() is thread-safe; one thread calls Refresh().
class ModelSource {
 public:
  // With an empty `store`, it holds the starter model instead.
  ModelSource(fs::path store, StarterOptions starter)
      : store_(std::move(store)), starter_(std::move(starter)) {}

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

  Changes LoadStarterOnce();

  const fs::path store_;
  const StarterOptions starter_;
  std::atomic<std::shared_ptr<const Model>> current_;
  std::string current_stamp_;
  std::map<int64_t, Refusal> refusals_;
  absl::Status listing_status_;
  std::vector<std::shared_ptr<const Model>> retired_;
};

}  // namespace fathom
