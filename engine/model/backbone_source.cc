#include "engine/model/backbone_source.h"

#include <absl/strings/match.h>

#include "engine/base/checksums.h"
#include "engine/io/tensors/cache_file.h"
#include "engine/model/backbone_contents.h"

namespace fathom {
namespace {

// Raise this whenever the same files would be prepared into other weights.
constexpr int kPreparationVersion = 2;

fs::path CacheEntry(std::string_view identity) {
  return UserCacheFolder() / absl::StrCat("backbone-", kPreparationVersion, "-", identity);
}

// Returns a checkpoint's prepared weights. It calls `read` only if the cache lacks them.
absl::StatusOr<BackboneWeights> Prepare(std::string_view sha256, const Adapters& adapters,
                                        absl::FunctionRef<absl::StatusOr<std::string>()> read) {
  const bool merge =
      !adapters.bytes.empty() && (adapters.only_for.empty() || adapters.only_for == sha256);
  const fs::path entry = CacheEntry(BackboneIdentity(sha256, merge ? Sha256(adapters.bytes) : ""));
  BackboneWeights weights;
  if (ReadCacheFile(entry, [&](TensorReader& reader) { VisitBackbone(weights, reader); }) &&
      weights.Consistent())
    return weights;
  ASSIGN_OR_RETURN(const std::string bytes, read());
  ASSIGN_OR_RETURN(weights, ConvertDinov2(bytes, {.adapters = merge ? adapters.bytes : ""}));
  CacheBackbone(weights);
  return weights;
}

absl::StatusOr<BackboneWeights> ReadWeightsFile(fs::path path, const Adapters& adapters) {
  std::error_code unreadable;  // If the path is unreadable, ReadFile() reports the cause.
  if (fs::is_directory(path, unreadable)) {
    path /= kWeightsFile;
  } else if (!fs::exists(path, unreadable) && !unreadable) {
    return absl::NotFoundError(absl::StrCat("the backbone '", path.string(), "' is not ",
                                            kDefaultBackbone.repository, ", ", kNoBackbone,
                                            ", or a file or folder"));
  }
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(path));
  return About(path.string(), Prepare(Sha256(bytes), adapters, [&] { return std::move(bytes); }));
}

}  // namespace

void CacheBackbone(const BackboneWeights& weights) {
  const fs::path entry = CacheEntry(weights.identity());
  WriteCacheFile(entry, [&](TensorWriter& writer) { VisitBackbone(weights, writer); });
}

absl::StatusOr<BackboneWeights> FetchBackbone(const HubFile& file, const DownloadProgress& progress,
                                              const DownloadLimits& limits,
                                              const Adapters& adapters) {
  return Prepare(file.sha256, adapters, [&]() -> absl::StatusOr<std::string> {
    absl::StatusOr<std::string> bytes = FetchFromHub(file, progress, limits);
    if (bytes.ok()) return bytes;
    return absl::UnavailableError(
        absl::StrCat("could not download ", file.repository, " (", bytes.status().message(),
                     "); check the connection, HTTPS_PROXY, HF_ENDPOINT and HF_TOKEN, ",
                     "or give --backbone the path of its ", kWeightsFile, ", or ", kNoBackbone));
  });
}

absl::StatusOr<std::shared_ptr<const Backbone>> OpenBackbone(const std::string& source,
                                                             const Adapters& adapters,
                                                             const DownloadProgress& progress,
                                                             const DownloadLimits& limits) {
  if (absl::EqualsIgnoreCase(source, kNoBackbone)) return nullptr;
  const std::string_view name = kDefaultBackbone.repository;
  const bool named = absl::EqualsIgnoreCase(source, name) ||
                     absl::EqualsIgnoreCase(source, name.substr(name.find('/') + 1));
  // A local folder with the backbone's name is a clone of its repository, and takes precedence.
  std::error_code unreadable;
  const bool fetch = named && !fs::exists(fs::path(source) / kWeightsFile, unreadable);
  ASSIGN_OR_RETURN(BackboneWeights weights,
                   fetch ? FetchBackbone(kDefaultBackbone, progress, limits, adapters)
                         : ReadWeightsFile(source, adapters));
  return std::make_shared<const Backbone>(std::move(weights));
}

}  // namespace fathom
