#include "engine/io/results/ledger.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

namespace fathom {
namespace {

constexpr std::string_view kHeading =
    "# Fathom wrote these files, and may replace them while they are unchanged.\n";

// Holds the ledger open and locked. Appending takes a shared lock, and compaction an exclusive one.
class LockedFile {
 public:
  LockedFile(const fs::path& path, int flags, int lock)
      : descriptor_(open(path.c_str(), flags | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666)) {
    flock(descriptor_, lock);
  }
  ~LockedFile() { close(descriptor_); }
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;

  int descriptor() const { return descriptor_; }

 private:
  const int descriptor_;
};

std::string ReadRange(int descriptor, int64_t offset, int64_t bytes) {
  std::string text(std::max<int64_t>(bytes, 0), '\0');
  text.resize(std::max<int64_t>(pread(descriptor, text.data(), text.size(), offset), 0));
  return text;
}

bool Append(int descriptor, std::string_view text) {
  return write(descriptor, text.data(), text.size()) == std::ssize(text);
}

}  // namespace

std::string FormatEntry(const LedgerEntry& entry) {
  return absl::StrFormat("%s\t%s\t%d\t%08x\t%s\t%08x\t%08x\t%08x", absl::CEscape(entry.name),
                         entry.command, entry.bytes, entry.crc32c,
                         absl::CEscape(entry.origin.image.string()), entry.origin.image_crc32c,
                         entry.origin.estimate_crc32c, entry.origin.evidence_crc32c);
}

std::optional<LedgerEntry> ParseEntry(std::string_view line) {
  std::vector<std::string_view> fields = absl::StrSplit(line, '\t');
  if (fields.size() == 7) fields.emplace_back("0");  // Older ledgers have no field for evidence.
  LedgerEntry entry;
  std::string image;
  if (fields.size() != 8 || !absl::CUnescape(fields[0], &entry.name) ||
      !absl::SimpleAtoi(fields[2], &entry.bytes) ||
      !absl::SimpleHexAtoi(fields[3], &entry.crc32c) || !absl::CUnescape(fields[4], &image) ||
      !absl::SimpleHexAtoi(fields[5], &entry.origin.image_crc32c) ||
      !absl::SimpleHexAtoi(fields[6], &entry.origin.estimate_crc32c) ||
      !absl::SimpleHexAtoi(fields[7], &entry.origin.evidence_crc32c))
    return std::nullopt;
  entry.command = fields[1];
  entry.origin.image = image;
  return entry;
}

std::vector<LedgerEntry> Ledger::Find(const std::string& name) {
  constexpr size_t kMaxLinesPerName = 4;
  constexpr size_t kSpareLines = 64;
  const std::scoped_lock lock(mutex_);
  const size_t lines = ReadNewLines(LockedFile(path_, O_RDONLY, LOCK_SH).descriptor());
  if (lines > kMaxLinesPerName * entries_.size() + kSpareLines) Compact();
  const auto found = entries_.find(name);
  return found != entries_.end() ? found->second : std::vector<LedgerEntry>();
}

absl::Status Ledger::Add(const LedgerEntry& entry, absl::FunctionRef<absl::Status()> commit) const {
  const LockedFile file(path_, O_RDWR | O_CREAT, LOCK_SH);
  const std::string start = ReadRange(file.descriptor(), 0, kHeading.size());
  // The result is worth having even if the ledger can't be written, as when it is another user's.
  if (start.empty() || start == kHeading) {
    Append(file.descriptor(),
           absl::StrCat(start.empty() ? kHeading : "", FormatEntry(entry), "\n"));
  }
  return commit();
}

size_t Ledger::ReadNewLines(int descriptor) {
  const int64_t bytes = lseek(descriptor, 0, SEEK_END);
  // If the last text that was read has moved, another process has compacted the ledger.
  if (ReadRange(descriptor, read_bytes_ - std::ssize(tail_), std::ssize(tail_)) != tail_)
    MarkRead(0, "");
  std::string text = ReadRange(descriptor, read_bytes_, bytes - read_bytes_);
  text.resize(text.rfind('\n') + 1);
  if (!text.empty()) MarkRead(read_bytes_, text);
  size_t lines = 0;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (const std::optional<LedgerEntry> entry = ParseEntry(line)) {
      entries_[entry->name].push_back(*entry);
      ++lines;
    }
  }
  return lines;
}

// Keeps two entries for each file that still exists, since the last may never have been committed.
void Ledger::Compact() {
  const LockedFile file(path_, O_RDWR, LOCK_EX);
  if (file.descriptor() < 0) return;
  entries_.clear();
  MarkRead(0, "");
  ReadNewLines(file.descriptor());
  std::string text(kHeading);
  for (const auto& [name, entries] : entries_) {
    if (std::error_code gone; !fs::exists(path_.parent_path() / name, gone)) continue;
    for (const LedgerEntry& entry :
         entries | std::views::drop(std::max(std::ssize(entries), 2L) - 2))
      absl::StrAppend(&text, FormatEntry(entry), "\n");
  }
  if (ftruncate(file.descriptor(), 0) == 0 && Append(file.descriptor(), text)) MarkRead(0, text);
}

void Ledger::MarkRead(int64_t offset, std::string_view text) {
  constexpr size_t kTailBytes = 1024;
  read_bytes_ = offset + text.size();
  tail_ = text.substr(text.size() - std::min(text.size(), kTailBytes));
}

}  // namespace fathom
