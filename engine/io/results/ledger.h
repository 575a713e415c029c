// The ledger is a hidden file in which Fathom records the results that it wrote to a folder. A
// separate file works for every format, and adds nothing to the results that could upset a reader.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/base/files.h"

namespace fathom {

inline constexpr std::string_view kLedgerFile = ".fathom-results";

// The source of a result of `fathom estimate`. Other commands leave it empty.
struct Origin {
  fs::path image;
  uint32_t image_crc32c = 0;
  uint32_t estimate_crc32c = 0;  // All output files of one estimate share this checksum.
  uint32_t evidence_crc32c = 0;  // This is 0 for an estimate without evidence.

  bool operator==(const Origin&) const = default;
};

struct LedgerEntry {
  std::string name;  // This path and `origin.image` are relative to the ledger's folder.
  std::string command;
  uint64_t bytes = 0;
  uint32_t crc32c = 0;
  Origin origin;

  bool operator==(const LedgerEntry&) const = default;
};

// Formats an entry as one line without a newline. Tabs separate the fields, and paths use C
// escapes.
std::string FormatEntry(const LedgerEntry& entry);
std::optional<LedgerEntry> ParseEntry(std::string_view line);

// Threads and processes may share a ledger. A lost or damaged line never causes a file to be
// overwritten, because a file without an entry counts as someone else's.
class Ledger {
 public:
  explicit Ledger(const fs::path& folder) : path_(folder / kLedgerFile) {}

  // Returns the entries for the file `name`, oldest first.
  std::vector<LedgerEntry> Find(const std::string& name);

  // Appends `entry` and then calls `commit`, which renames the result into place. With this order,
  // the ledger has an entry for the file, old or new, no matter when the process is killed.
  absl::Status Add(const LedgerEntry& entry, absl::FunctionRef<absl::Status()> commit) const;

 private:
  // Returns how many lines were new.
  size_t ReadNewLines(int descriptor);
  void Compact();
  void MarkRead(int64_t offset, std::string_view text);

  const fs::path path_;
  std::mutex mutex_;
  std::map<std::string, std::vector<LedgerEntry>> entries_;
  int64_t read_bytes_ = 0;
  std::string tail_;  // This text ends at `read_bytes_`.
};

}  // namespace fathom
