// The backbone as training runs it: its results are held in bytes, and kept for the next run.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "engine/base/files.h"
#include "engine/stages/backbone/backbone.h"
#include "engine/stages/backbone/weights.h"

namespace fathom {

// To be raised whenever tokens, or the inputs of any network, come out differently. A cache of
// another version is not used.
inline constexpr int kTrainingCacheVersion = 2;

// A token is offsets + steps * its bytes, value by value.
struct PackedTokens {
  PackedTokens() = default;
  explicit PackedTokens(const Tokens& tokens);

  Tokens Unpack() const;

  Grid grid{};
  ByteMatrix cells;
  RowVector offsets;
  RowVector steps;
  RowVector whole;
};

// A file for each image, named by its pixels and the backbone. Thread-safe.
class TokenCache {
 public:
  // Without a `folder`, nothing is kept. `backbone` outlives this.
  TokenCache(const Backbone& backbone, fs::path folder, int64_t max_bytes = 4'000'000'000);

  // As Backbone::Run().
  PackedTokens Run(const cv::Mat3b& image, Grid grid);

  // Deletes the tokens that no Run() has asked for.
  void DropUnused() const { DropAll(folder_, used_); }

  // Deletes the tokens in `folder`, and no other file.
  static void DropAll(const fs::path& folder, const std::set<fs::path>& except = {});

 private:
  // Whether there is room to keep it.
  bool Use(const fs::path& file, int64_t bytes, bool kept_already);

  const Backbone& backbone_;
  const fs::path folder_;
  const int64_t max_bytes_;
  std::mutex mutex_;
  std::set<fs::path> used_;
  int64_t used_bytes_ = 0;
  int64_t writable_bytes_ = 0;
};

}  // namespace fathom
