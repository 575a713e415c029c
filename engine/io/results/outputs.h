// The rule for every file that a command writes for its user:
//
// - A command replaces or deletes a file only if it wrote that file, and it is unchanged since.
// - Any other file needs --overwrite.
// - An input or a model is never replaced, under any of its names.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "engine/base/files.h"
#include "engine/io/results/ledger.h"

namespace fathom {

struct Digest {
  uint64_t bytes = 0;
  uint32_t crc32c = 0;
};

// A result in a hidden temporary file. It is deleted with this object unless Outputs::Commit() has
// renamed it into place.
class Draft {
 public:
  explicit Draft(fs::path path) : path_(std::move(path)), partial_(path_) {}

  const fs::path& path() const { return path_; }
  const PartialFile& partial() const { return partial_; }

  absl::Status Write(std::initializer_list<std::string_view> pieces);
  // This is set by Write(), and not if another library writes the hidden file.
  const std::optional<Digest>& digest() const { return digest_; }

 private:
  const fs::path path_;
  const PartialFile partial_;
  std::optional<Digest> digest_;
};

struct OutputOptions {
  // Each command owns its own results, so an estimate does not replace a rendered room's depth.
  std::string command;
  bool overwrite = false;
  fs::path ledger_folder;  // By default, each result is recorded in its own folder.
};

// Writes the files of one run of a command. Every method except Protect() is thread-safe.
class Outputs {
 public:
  explicit Outputs(OutputOptions options) : options_(std::move(options)) {}

  bool overwrite() const { return options_.overwrite; }

  // Protects an input from being overwritten. Call this before writing anything. A path that does
  // not exist is ignored.
  void Protect(const fs::path& input);

  // Returns ALREADY_EXISTS, with the reason and a remedy, if the rule above forbids writing `path`.
  absl::Status Check(const fs::path& path);

  // Each of these methods calls Check() first.
  absl::Status Commit(const Draft& draft, const Origin& origin = {});
  absl::Status Write(const fs::path& path, std::string_view contents);
  absl::Status Remove(const fs::path& path);

  // Returns the origin of the file at `path`, if this command wrote it and it has not changed.
  std::optional<Origin> OriginOf(const fs::path& path);
  // Returns the last recorded origin without reading the file, which may have changed since.
  std::optional<Origin> LastOriginOf(const fs::path& path);

 private:
  using FileId = std::pair<uint64_t, uint64_t>;  // Device and inode.

  static absl::StatusOr<Digest> ReadDigest(const fs::path& path);
  // Caches ReadDigest(), so that each file is read only once unless it changes.
  absl::StatusOr<Digest> DigestOf(const fs::path& path);

  fs::path LedgerFolder(const fs::path& path) const;
  Ledger& LedgerOf(const fs::path& path);
  // Returns the ledger's entries for `path`, with absolute image paths. Returns none unless `path`
  // is a regular file.
  std::vector<LedgerEntry> EntriesOf(const fs::path& path);

  const OutputOptions options_;
  std::set<FileId> inputs_;
  std::mutex mutex_;
  std::map<fs::path, Ledger> ledgers_;
  // Keyed by file, size and ctime.
  std::map<std::tuple<FileId, int64_t, int64_t>, Digest> digests_;
};

}  // namespace fathom
