#include "engine/io/hub/hub.h"

#include <algorithm>
#include <array>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "engine/base/checksums.h"
#include "engine/base/environment.h"
#include "engine/base/files.h"

namespace fathom {
namespace {

// Parses a boolean variable as the Hugging Face client does: any value not listed is false.
bool IsTrue(const char* variable) {
  constexpr auto kTrue = std::to_array<std::string_view>({"1", "ON", "YES", "TRUE"});
  return std::ranges::count(kTrue, absl::AsciiStrToUpper(Environment(variable).value_or(""))) > 0;
}

fs::path UserHome() { return Environment("HOME").value_or("/nonexistent"); }

// Reads a path from an environment variable. A leading ~/ is expanded here, because no shell does
// that for the settings of a container or a service.
fs::path PathIn(const char* variable, const fs::path& otherwise) {
  const std::optional<std::string> path = Environment(variable);
  if (!path) return otherwise;
  return path->starts_with("~/") ? UserHome() / path->substr(2) : fs::path(*path);
}

fs::path HubHome() {
  return PathIn("HF_HOME", PathIn("XDG_CACHE_HOME", UserHome() / ".cache") / "huggingface");
}

// Returns the access token, or an empty string if there is none to send. White space and control
// characters are removed, because a line break would end the HTTP header.
std::string Token() {
  if (IsTrue("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return "";
  std::optional<std::string> token = Environment("HF_TOKEN");
  if (!token) token = ReadFile(PathIn("HF_TOKEN_PATH", HubHome() / "token"), 1 << 16).value_or("");
  std::erase_if(*token, [](char letter) { return !absl::ascii_isgraph(letter); });
  return *token;
}

int StallSeconds() {
  int seconds = 0;
  const bool given =
      absl::SimpleAtoi(Environment("HF_HUB_DOWNLOAD_TIMEOUT").value_or(""), &seconds);
  return given && seconds > 0 ? seconds : 30;
}

// The two paths of a file in the Hugging Face cache.
struct CachePaths {
  explicit CachePaths(const HubFile& file) {
    const fs::path folder = PathIn("HF_HUB_CACHE", HubHome() / "hub") /
                            ("models--" + absl::StrReplaceAll(file.repository, {{"/", "--"}}));
    blob = folder / "blobs" / file.sha256;
    snapshot = folder / "snapshots" / file.revision / kWeightsFile;
  }

  fs::path blob;
  fs::path snapshot;  // A link to the blob, or the file itself if links are not supported.
};

// The cache is shared with other programs, so existing entries are never replaced.
absl::Status AddToCache(const CachePaths& paths, std::string_view bytes) {
  std::error_code ignored;
  RETURN_IF_ERROR(CreateFolders(paths.blob.parent_path()));
  if (!fs::exists(paths.blob, ignored)) RETURN_IF_ERROR(WriteFile(paths.blob, bytes));
  RETURN_IF_ERROR(CreateFolders(paths.snapshot.parent_path()));
  fs::create_symlink(paths.blob.lexically_relative(paths.snapshot.parent_path()), paths.snapshot,
                     ignored);
  return absl::OkStatus();
}

absl::StatusOr<std::string> DownloadFile(const HubFile& file, const DownloadProgress& progress,
                                         const DownloadLimits& limits) {
  const std::string hub = Environment("HF_ENDPOINT").value_or("https://huggingface.co");
  DownloadRequest request{.url = absl::StrCat(absl::StripSuffix(hub, "/"), "/", file.repository,
                                              "/resolve/", file.revision, "/", kWeightsFile),
                          .max_bytes = file.bytes,
                          .bearer_token = Token(),
                          .stall_seconds = StallSeconds()};
  absl::StatusOr<std::string> bytes = Download(request, progress, limits);
  if (!absl::IsUnauthenticated(bytes.status()) || request.bearer_token.empty()) return bytes;
  // Retries without the token, so that an expired token does not block a public file.
  request.bearer_token.clear();
  return Download(request, progress, limits);
}

}  // namespace

absl::StatusOr<std::string> FetchFromHub(const HubFile& file, const DownloadProgress& progress,
                                         const DownloadLimits& limits) {
  const CachePaths cache(file);
  for (const fs::path& path : {cache.blob, cache.snapshot}) {
    absl::StatusOr<std::string> bytes = ReadFile(path, file.bytes);
    if (bytes.ok() && Sha256(*bytes) == file.sha256) return bytes;
  }
  if (IsTrue("HF_HUB_OFFLINE"))
    return absl::UnavailableError("HF_HUB_OFFLINE is set, and no cache holds it");
  ASSIGN_OR_RETURN(std::string bytes, DownloadFile(file, progress, limits));
  if (Sha256(bytes) != file.sha256) return absl::DataLossError("wrong checksum");
  if (Environment("HF_HOME") || Environment("HF_HUB_CACHE")) AddToCache(cache, bytes).IgnoreError();
  return bytes;
}

}  // namespace fathom
