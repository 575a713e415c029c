#include "engine/model/backbone_source.h"

#include <absl/strings/match.h>

#include "engine/base/checksums.h"
#include "engine/io/tensors/cache_file.h"
#include "engine/model/backbone_contents.h"
#include "engine/rooms/render.h"
#include "engine/stages/backbone/convert.h"

namespace fathom {
namespace {

// Raise this whenever the same files would be prepared into other weights.
constexpr int kPreparationVersion = 3;

fs::path CacheEntry(std::string_view identity, std::string_view config = "") {
  return UserCacheFolder() / absl::StrCat("backbone-", kPreparationVersion, "-", identity,
                                          config.empty() ? "" : "-" + Sha256(config));
}

void Cache(const fs::path& entry, const BackboneWeights& weights) {
  WriteCacheFile(entry, [&](TensorWriter& writer) { VisitBackbone(weights, writer); });
}

// Returns a checkpoint's prepared weights. It calls `read` only if the cache lacks them.
absl::StatusOr<BackboneWeights> Prepare(std::string_view sha256, std::string_view config,
                                        const Adapters& adapters,
                                        absl::FunctionRef<absl::StatusOr<std::string>()> read) {
  const bool merge =
      !adapters.bytes.empty() && (adapters.only_for.empty() || adapters.only_for == sha256);
  const fs::path entry =
      CacheEntry(BackboneIdentity(sha256, merge ? Sha256(adapters.bytes) : ""), config);
  BackboneWeights weights;
  if (ReadCacheFile(entry, [&](TensorReader& reader) { VisitBackbone(weights, reader); }) &&
      weights.Consistent())
    return weights;
  ASSIGN_OR_RETURN(const std::string bytes, read());
  const ConvertOptions options{merge ? adapters.bytes : "", config, ProbeImage()};
  ASSIGN_OR_RETURN(weights, ConvertDinov2(bytes, options));
  Cache(entry, weights);
  return weights;
}

absl::StatusOr<BackboneWeights> ReadWeightsFile(fs::path path, const Adapters& adapters) {
  std::error_code unreadable;  // If the path is unreadable, ReadFile() reports the cause.
  if (fs::is_directory(path, unreadable)) {
    path /= kWeightsFile;
  } else if (!fs::exists(path, unreadable) && !unreadable) {
    std::string names;
    for (const HubFile& file : kNamedBackbones) absl::StrAppend(&names, file.repository, ", ");
    return absl::NotFoundError(absl::StrCat("the backbone '", path.string(), "' is not ", names,
                                            kNoBackbone, ", or a file or folder"));
  }
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(path));
  std::string config;
  if (const fs::path beside = path.parent_path() / kConfigFile; fs::exists(beside, unreadable)) {
    ASSIGN_OR_RETURN(config, ReadFile(beside, 1 << 20));
  }
  return About(path.string(),
               Prepare(Sha256(bytes), config, adapters, [&] { return std::move(bytes); }));
}

absl::Status DownloadFailure(const HubFile& file, const absl::Status& cause) {
  const std::string advice =
      absl::IsDataLoss(cause)
          ? absl::StrCat("what came is not the file that this release pins, of ", file.bytes,
                         " bytes and SHA-256 ", file.sha256,
                         "; download the repository yourself and")
          : "check the connection, HTTPS_PROXY, HF_ENDPOINT and HF_TOKEN, or";
  return absl::UnavailableError(
      absl::StrCat("could not download ", file.repository, " (", cause.message(), "); ", advice,
                   " give --backbone the folder of its ", kWeightsFile, ", or ", kNoBackbone));
}

// A local folder with a backbone's name is a clone of its repository, and takes precedence.
const HubFile* NamedBackbone(const std::string& source) {
  if (std::error_code unreadable; fs::exists(fs::path(source) / kWeightsFile, unreadable))
    return nullptr;
  for (const HubFile& file : kNamedBackbones) {
    const std::string_view name = file.repository;
    if (absl::EqualsIgnoreCase(source, name) ||
        absl::EqualsIgnoreCase(source, name.substr(name.find('/') + 1)))
      return &file;
  }
  return nullptr;
}

}  // namespace

cv::Mat3b ProbeImage() {
  const Room room = MakeRoom(1);
  Viewpoint viewpoint = MakeViewpoint(room, 1);
  viewpoint.size = kFrameGrid.size();
  return Render(room, viewpoint).image;
}

void CacheBackbone(const BackboneWeights& weights) {
  Cache(CacheEntry(weights.identity()), weights);
}

absl::StatusOr<BackboneWeights> FetchBackbone(const HubFile& file, const DownloadProgress& progress,
                                              const DownloadLimits& limits,
                                              const Adapters& adapters) {
  return Prepare(file.sha256, /*config=*/"", adapters, [&]() -> absl::StatusOr<std::string> {
    absl::StatusOr<std::string> bytes = FetchFromHub(file, progress, limits);
    if (!bytes.ok()) return DownloadFailure(file, bytes.status());
    return bytes;
  });
}

absl::StatusOr<std::shared_ptr<const Backbone>> OpenBackbone(const std::string& source,
                                                             const Adapters& adapters,
                                                             const DownloadProgress& progress,
                                                             const DownloadLimits& limits) {
  if (absl::EqualsIgnoreCase(source, kNoBackbone)) return nullptr;
  const HubFile* named = NamedBackbone(source);
  ASSIGN_OR_RETURN(BackboneWeights weights, named != nullptr
                                                ? FetchBackbone(*named, progress, limits, adapters)
                                                : ReadWeightsFile(source, adapters));
  return std::make_shared<const Backbone>(std::move(weights));
}

}  // namespace fathom
