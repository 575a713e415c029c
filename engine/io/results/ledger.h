// The hidden file in which Fathom records the results that it wrote to a folder. One record serves
// every format, and leaves the results' own bytes as their readers expect them.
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

// What a result of `fathom estimate` was made from. Other commands leave it empty.
struct Origin {
  fs::path image;
  uint32_t image_crc32c = 0;
  uint32_t estimate_crc32c = 0;  // The same for all the files that show one estimate.

  bool operator==(const Origin&) const = default;
};

struct LedgerEntry {
  std::string name;  // Relative to the ledger's folder, as is the origin's image.
  std::string command;
  uint64_t bytes = 0;
  uint32_t crc32c = 0;
  Origin origin;

  bool operator==(const LedgerEntry&) const = default;
};

// One line, without its line end: the fields between tabs, with C's escapes in the names.
std::string FormatEntry(const LedgerEntry& entry);
std::optional<LedgerEntry> ParseEntry(std::string_view line);

// Threads and processes may share a ledger. A lost or damaged line never costs a file, since a
// result without an entry counts as someone else's.
class Ledger {
 public:
  explicit Ledger(const fs::path& folder) : path_(folder / kLedgerFile) {}

  // Oldest first.
  std::vector<LedgerEntry> Find(const std::string& name);

  // Appends `entry` and then calls `commit`, which gives the result its name. Whenever the process
  // stops, the ledger therefore knows the file of that name, be it the old one or the new.
  absl::Status Add(const LedgerEntry& entry, absl::FunctionRef<absl::Status()> commit) const;

 private:
  // Returns how many lines were new.
  size_t ReadNewLines(int descriptor);
  void Compact();

  const fs::path path_;
  std::mutex mutex_;
  std::map<std::string, std::vector<LedgerEntry>> entries_;
  int64_t read_bytes_ = 0;
};

}  // namespace fathom
