#include "engine/io/results/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <ranges>

#include "engine/base/checksums.h"
#include "engine/io/formats/mark.h"
#include "engine/io/results/model_files.h"

namespace fathom {
namespace {

fs::path Absolute(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

absl::Status Refusal(std::string_view what, std::string_view remedy) {
  return absl::AlreadyExistsError(
      absl::StrCat("the result would overwrite ", what, "; ", remedy, "write somewhere else"));
}

}  // namespace

absl::Status Draft::Write(std::initializer_list<std::string_view> pieces) {
  std::ofstream file(partial_.hidden(), std::ios::binary);
  Digest& digest = digest_.emplace();
  for (const std::string_view piece : pieces) {
    file << piece;
    digest = {digest.bytes + piece.size(), Crc32c(piece, digest.crc32c)};
  }
  file.close();
  // The code is always UNAVAILABLE. Abseil would map a file size limit to OUT_OF_RANGE, which
  // callers take to mean that the contents are at fault.
  return file ? absl::OkStatus() : absl::UnavailableError(SystemError(path_).message());
}

void Outputs::Protect(const fs::path& input) {
  // Both a symbolic link and its target are protected.
  struct stat file{};
  if (stat(input.c_str(), &file) == 0) inputs_.emplace(file.st_dev, file.st_ino);
  if (lstat(input.c_str(), &file) == 0) inputs_.emplace(file.st_dev, file.st_ino);
}

absl::Status Outputs::Check(const fs::path& path) {
  struct stat file{};
  if (lstat(path.c_str(), &file) != 0)
    return errno == ENOENT ? absl::OkStatus() : SystemError(path);
  const bool broken_link = stat(path.c_str(), &file) != 0;
  const std::string name = path.string();
  if (inputs_.contains({file.st_dev, file.st_ino})) return Refusal("the input " + name, "");
  if (!broken_link && !S_ISREG(file.st_mode))
    return Refusal(name + (S_ISDIR(file.st_mode) ? ", a folder" : ", which is not a file"), "");
  if (IsModelFile(path)) return Refusal(name + ", which is part of a model", "");
  if (options_.overwrite || OriginOf(path)) return absl::OkStatus();

  constexpr std::string_view kOverwrite = "give --overwrite, or ";
  const std::vector<LedgerEntry> entries = EntriesOf(path);
  if (entries.empty()) {
    if (!fs::is_symlink(path) && IsMarkedPng(path)) return absl::OkStatus();
    return Refusal(name + ", which Fathom did not write or has no record of", kOverwrite);
  }
  if (entries.back().command != options_.command)
    return Refusal(absl::StrCat(name, ", which `", entries.back().command, "` wrote"), kOverwrite);
  return Refusal(name + ", which has changed since Fathom wrote it", kOverwrite);
}

absl::Status Outputs::Commit(const Draft& draft, const Origin& origin) {
  ASSIGN_OR_RETURN(const Digest digest,
                   draft.digest() ? *draft.digest() : ReadDigest(draft.partial().hidden()));
  RETURN_IF_ERROR(Check(draft.path()));
  const fs::path folder = LedgerFolder(draft.path());
  LedgerEntry entry{Absolute(draft.path()).lexically_relative(folder), options_.command,
                    digest.bytes, digest.crc32c, origin};
  // A relative path stays true when the images and their results move together.
  if (!origin.image.empty()) entry.origin.image = Absolute(origin.image).lexically_relative(folder);
  return LedgerOf(draft.path()).Add(entry, [&] { return draft.partial().Commit(); });
}

absl::Status Outputs::Write(const fs::path& path, std::string_view contents) {
  Draft draft(path);
  RETURN_IF_ERROR(draft.Write({contents}));
  return Commit(draft);
}

absl::Status Outputs::Remove(const fs::path& path) {
  RETURN_IF_ERROR(Check(path));
  return unlink(path.c_str()) == 0 || errno == ENOENT ? absl::OkStatus() : SystemError(path);
}

std::optional<Origin> Outputs::OriginOf(const fs::path& path) {
  if (EntriesOf(path).empty()) return std::nullopt;
  // The ledger is read again after the file, which another run may just have replaced.
  const absl::StatusOr<Digest> digest = DigestOf(path);
  if (!digest.ok()) return std::nullopt;
  const std::vector<LedgerEntry> entries = EntriesOf(path);
  for (const LedgerEntry& entry : entries | std::views::reverse) {
    if (entry.bytes == digest->bytes && entry.crc32c == digest->crc32c)
      return entry.command == options_.command ? std::optional(entry.origin) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<Origin> Outputs::LastOriginOf(const fs::path& path) {
  const std::vector<LedgerEntry> entries = EntriesOf(path);
  if (entries.empty() || entries.back().command != options_.command) return std::nullopt;
  return entries.back().origin;
}

absl::StatusOr<Digest> Outputs::ReadDigest(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(128 << 10, '\0');
  Digest digest;
  while (file) {
    const size_t bytes = file.read(piece.data(), std::ssize(piece)).gcount();
    digest = {digest.bytes + bytes, Crc32c({piece.data(), bytes}, digest.crc32c)};
  }
  if (!file.eof()) return SystemError(path);
  return digest;
}

absl::StatusOr<Digest> Outputs::DigestOf(const fs::path& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return SystemError(path);
  const std::tuple key(FileId(file.st_dev, file.st_ino), file.st_size,
                       file.st_ctim.tv_sec * 1'000'000'000 + file.st_ctim.tv_nsec);
  std::unique_lock lock(mutex_);
  if (const auto known = digests_.find(key); known != digests_.end()) return known->second;
  lock.unlock();
  ASSIGN_OR_RETURN(const Digest digest, ReadDigest(path));
  lock.lock();
  return digests_[key] = digest;
}

fs::path Outputs::LedgerFolder(const fs::path& path) const {
  return Absolute(options_.ledger_folder.empty() ? path : options_.ledger_folder / kLedgerFile)
      .parent_path();
}

Ledger& Outputs::LedgerOf(const fs::path& path) {
  // The path is not normalised, because removing ".." after a symbolic link changes its target.
  const fs::path folder =
      options_.ledger_folder.empty() ? path.parent_path() : options_.ledger_folder;
  const std::scoped_lock lock(mutex_);
  return ledgers_.try_emplace(folder, folder).first->second;
}

std::vector<LedgerEntry> Outputs::EntriesOf(const fs::path& path) {
  if (std::error_code absent; !fs::is_regular_file(fs::symlink_status(path, absent))) return {};
  const fs::path folder = LedgerFolder(path);
  std::vector<LedgerEntry> entries = LedgerOf(path).Find(Absolute(path).lexically_relative(folder));
  for (LedgerEntry& entry : entries) {
    fs::path& image = entry.origin.image;
    if (!image.empty()) image = (folder / image).lexically_normal();
  }
  return entries;
}

}  // namespace fathom
