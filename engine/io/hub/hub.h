// Files from Hugging Face's hub, under the environment variables that its own client obeys.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/io/hub/download.h"

namespace fathom {

inline constexpr std::string_view kWeightsFile = "model.safetensors";

// A repository's kWeightsFile, pinned.
struct HubFile {
  std::string_view repository;
  std::string_view revision;
  int64_t bytes;
  std::string_view sha256;
};

// Returns the file's verified bytes, from the cache of the hub's client or else by a download. A
// download is added to that cache only if $HF_HOME or $HF_HUB_CACHE chooses its place.
absl::StatusOr<std::string> FetchFromHub(const HubFile& file, const DownloadProgress& progress,
                                         const DownloadLimits& limits);

}  // namespace fathom
