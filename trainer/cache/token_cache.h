// Runs the backbone for training, quantises its tokens to int8, and caches them for the next run.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "engine/base/files.h"
#include "engine/stages/backbone/backbone.h"
#include "engine/stages/backbone/weights.h"

namespace fathom {

// Raise this version whenever the tokens, or the inputs of any network, are computed differently. A
// cache of another version is ignored.
inline constexpr int kTrainingCacheVersion = 4;

// Returns offsets + steps * cells, where each column has its own offset and step.
Matrix Dequantise(const ByteMatrix& cells, const RowVector& offsets, const RowVector& steps);

// Holds tokens quantised to int8.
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

// Names all that decides a backbone's tokens, apart from the image.
std::string CacheKey(const Backbone& backbone);

// Caches each image's tokens in a file named by a hash of the pixels and the backbone. The class is
// thread-safe.
class TokenCache {
 public:
  // An empty `folder` turns caching off. `backbone` must outlive the cache.
  TokenCache(const Backbone& backbone, fs::path folder, int64_t max_bytes = 4'000'000'000);

  // Returns the quantised result of Backbone::Run(), from the cache if possible.
  PackedTokens Run(const cv::Mat3b& image, Grid grid);

  // Deletes the tokens that no Run() has asked for.
  void DropUnused() const { DropAll(folder_, used_); }

  // Deletes the tokens in `folder`, and no other file.
  static void DropAll(const fs::path& folder, const std::set<fs::path>& except = {});

 private:
  // Marks `file` as used and returns true, unless it would exceed the size limit or the disk quota.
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
