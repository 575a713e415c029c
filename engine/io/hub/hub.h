// Fetches files from the Hugging Face Hub, obeying the same environment variables as its client.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/io/hub/download.h"

namespace fathom {

inline constexpr std::string_view kWeightsFile = "model.safetensors";

// Identifies a repository's kWeightsFile, pinned to a revision, a size and a checksum.
struct HubFile {
  std::string_view repository;
  std::string_view revision;
  int64_t bytes;
  std::string_view sha256;
};

// Returns the file's verified bytes, from the Hugging Face cache if possible and otherwise by
// downloading. A download is added to the cache only if $HF_HOME or $HF_HUB_CACHE is set. A file
// that differs from its pin is DATA_LOSS.
absl::StatusOr<std::string> FetchFromHub(const HubFile& file, const DownloadProgress& progress,
                                         const DownloadLimits& limits);

}  // namespace fathom
