#include "trainer/cache/token_cache.h"

#include "engine/base/bytes.h"
#include "engine/base/checksums.h"
#include "engine/io/tensors/cache_file.h"
#include "engine/simd/byte_product.h"
#include "engine/simd/resize.h"

namespace fathom {
namespace {

void VisitTokens(auto& tokens, auto& tensors) {
  tensors.Visit("cells", tokens.cells);
  tensors.Visit("offsets", tokens.offsets);
  tensors.Visit("steps", tokens.steps);
  tensors.Visit("whole", tokens.whole);
}

}  // namespace

PackedTokens::PackedTokens(const Tokens& tokens)
    : grid(tokens.grid), cells(tokens.cells.rows(), tokens.cells.cols()), whole(tokens.whole) {
  RowVector low = tokens.cells.row(0);
  RowVector high = low;
  for (const auto& row : tokens.cells.rowwise()) {
    low = low.cwiseMin(row);
    high = high.cwiseMax(row);
  }
  offsets = (low + high) / 2;
  steps = (high - low).cwiseMax(1e-3f) / 254;
  for (int row = 0; row < cells.rows(); ++row) {
    const RowVector levels = (tokens.cells.row(row) - offsets).cwiseQuotient(steps).array().rint();
    cells.row(row) = levels.cast<int8_t>();
  }
}

Matrix Dequantise(const ByteMatrix& cells, const RowVector& offsets, const RowVector& steps) {
  Matrix result(cells.rows(), cells.cols());
  const int length = cells.cols();
  const float* __restrict offset = offsets.data();
  const float* __restrict step = steps.data();
  for (int row = 0; row < cells.rows(); ++row) {
    const int8_t* __restrict levels = cells.row(row).data();
    float* __restrict values = result.row(row).data();
    for (int i = 0; i < length; ++i) values[i] = offset[i] + step[i] * levels[i];
  }
  return result;
}

Tokens PackedTokens::Unpack() const { return {grid, Dequantise(cells, offsets, steps), whole}; }

std::string CacheKey(const Backbone& backbone) {
  const std::vector<int32_t>& taps = backbone.weights().taps;
  return absl::StrCat(backbone.identity(), BytesOf(taps.data(), taps.size()));
}

TokenCache::TokenCache(const Backbone& backbone, fs::path folder, int64_t max_bytes)
    : backbone_(backbone), folder_(std::move(folder)), max_bytes_(max_bytes) {
  if (folder_.empty() || !CreateFolders(folder_).ok()) return;
  std::error_code unknown;
  const fs::space_info space = fs::space(folder_, unknown);
  if (unknown) return;
  int64_t kept_bytes = 0;
  for (const fs::path& file : ListFiles(folder_).files) {
    if (const uintmax_t bytes = fs::file_size(file, unknown); !unknown) kept_bytes += bytes;
  }
  // The cache takes at most a quarter of the available space, because models matter more.
  writable_bytes_ = static_cast<int64_t>(space.available + kept_bytes) / 4 - kept_bytes;
}

PackedTokens TokenCache::Run(const cv::Mat3b& image, Grid grid) {
  if (folder_.empty()) return PackedTokens(backbone_.Run(image, grid));
  cv::Mat3b seen = ResizeImage(image, grid.size() * backbone_.patch_side());
  if (!seen.isContinuous()) seen = seen.clone();
  const fs::path file =
      folder_ / Sha256(absl::StrCat(kTrainingCacheVersion, " ", LargestLevel(), CacheKey(backbone_),
                                    BytesOf(&grid), BytesOf(seen[0], seen.total())));
  PackedTokens tokens;
  tokens.grid = grid;
  const bool recalled =
      ReadCacheFile(file, [&](TensorReader& reader) { VisitTokens(tokens, reader); });
  if (!recalled) tokens = PackedTokens(backbone_.Run(seen, grid));
  const int64_t floats = tokens.offsets.size() + tokens.steps.size() + tokens.whole.size();
  if (Use(file, tokens.cells.size() + sizeof(float) * floats, recalled) && !recalled)
    WriteCacheFile(file, [&](TensorWriter& writer) { VisitTokens(tokens, writer); });
  return tokens;
}

bool TokenCache::Use(const fs::path& file, int64_t bytes, bool kept_already) {
  const std::scoped_lock lock(mutex_);
  if (used_bytes_ + bytes > max_bytes_ || (!kept_already && bytes > writable_bytes_)) return false;
  if (used_.insert(file).second) used_bytes_ += bytes;
  if (!kept_already) writable_bytes_ -= bytes;
  return true;
}

void TokenCache::DropAll(const fs::path& folder, const std::set<fs::path>& except) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!except.contains(entry->path())) DeleteCacheFile(entry->path());
  }
}

}  // namespace fathom
