// Loads a backbone's weights from a model hub, through a cache, or from the user's own file.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/base/files.h"
#include "engine/io/hub/hub.h"
#include "engine/model/model.h"
#include "engine/stages/backbone/backbone.h"
#include "engine/stages/backbone/weights.h"

namespace fathom {

inline constexpr HubFile kDefaultBackbone{
    kDefaultBackboneName, "ed25f3a31f01632728cabb09d1542f84ab7b0056", 88'249'960,
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"};

// Low-rank adapters, which are merged into a checkpoint's weights when those are prepared.
struct Adapters {
  std::string_view bytes;     // A safetensors file, or empty for no adapters.
  std::string_view only_for;  // If this SHA-256 is given, other checkpoints are left as they are.
};

// Returns the weights from UserCacheFolder(), or else fetches them from the hub and caches them.
absl::StatusOr<BackboneWeights> FetchBackbone(const HubFile& file, const DownloadProgress& progress,
                                              const DownloadLimits& limits = {},
                                              const Adapters& adapters = {});

// Caches `weights` under their identity, where FetchBackbone() will find them.
void CacheBackbone(const BackboneWeights& weights);

// Opens the backbone that `source` names. `source` is the default backbone's name (with or without
// its owner), the path of a model.safetensors or of its folder, or kNoBackbone, which returns null.
absl::StatusOr<std::shared_ptr<const Backbone>> OpenBackbone(const std::string& source,
                                                             const Adapters& adapters = {},
                                                             const DownloadProgress& progress = {},
                                                             const DownloadLimits& limits = {});

}  // namespace fathom
