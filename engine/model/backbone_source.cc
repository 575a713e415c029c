#include "engine/model/backbone_source.h"

#include <absl/strings/match.h>

#include "engine/io/tensors/cache_file.h"
#include "engine/model/contents.h"

namespace fathom {
namespace {

fs::path CacheEntry(std::string_view sha256) {
  return UserCacheFolder() / absl::StrCat("backbone-", sha256);
}

absl::StatusOr<BackboneWeights> ReadWeightsFile(fs::path path) {
  std::error_code unreadable;  // If the path is unreadable, ReadFile() reports the cause.
  if (fs::is_directory(path, unreadable)) {
    path /= kWeightsFile;
  } else if (!fs::exists(path, unreadable) && !unreadable) {
    return absl::NotFoundError(absl::StrCat("the backbone '", path.string(), "' is not ",
                                            kDefaultBackbone.repository, ", ", kNoBackbone,
                                            ", or a file or folder"));
  }
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  return About(path.string(), ConvertDinov2(bytes));
}

}  // namespace

void CacheBackbone(const BackboneWeights& weights) {
  const fs::path entry = CacheEntry(weights.source());
  WriteCacheFile(entry, [&](TensorWriter& writer) { VisitBackbone(weights, writer); });
}

absl::StatusOr<BackboneWeights> FetchBackbone(const HubFile& file, const DownloadProgress& progress,
                                              const DownloadLimits& limits) {
  const fs::path entry = CacheEntry(file.sha256);
  BackboneWeights cached;
  if (ReadCacheFile(entry, [&](TensorReader& reader) { VisitBackbone(cached, reader); }) &&
      cached.Consistent())
    return cached;

  const absl::StatusOr<std::string> bytes = FetchFromHub(file, progress, limits);
  if (!bytes.ok()) {
    return absl::UnavailableError(
        absl::StrCat("could not download ", file.repository, " (", bytes.status().message(),
                     "); check the connection, HTTPS_PROXY, HF_ENDPOINT and HF_TOKEN, ",
                     "or give --backbone the path of its ", kWeightsFile, ", or ", kNoBackbone));
  }
  ASSIGN_OR_RETURN(BackboneWeights weights, ConvertDinov2(*bytes));
  CacheBackbone(weights);
  return weights;
}

absl::StatusOr<std::shared_ptr<const Backbone>> OpenBackbone(const std::string& source,
                                                             const DownloadProgress& progress,
                                                             const DownloadLimits& limits) {
  if (absl::EqualsIgnoreCase(source, kNoBackbone)) return nullptr;
  const std::string_view name = kDefaultBackbone.repository;
  const bool named = absl::EqualsIgnoreCase(source, name) ||
                     absl::EqualsIgnoreCase(source, name.substr(name.find('/') + 1));
  // A local folder with the backbone's name is a clone of its repository, and takes precedence.
  std::error_code unreadable;
  const bool fetch = named && !fs::exists(fs::path(source) / kWeightsFile, unreadable);
  ASSIGN_OR_RETURN(BackboneWeights weights, fetch
                                                ? FetchBackbone(kDefaultBackbone, progress, limits)
                                                : ReadWeightsFile(source));
  return std::make_shared<const Backbone>(std::move(weights));
}

}  // namespace fathom
