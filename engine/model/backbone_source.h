// Loads a backbone's weights from a model hub, through a cache, or from the user's own file.
#pragma once

#include <array>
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

// These are the checkpoints that can be asked for by name.
inline constexpr std::array kNamedBackbones = {
    kDefaultBackbone,
    HubFile{"facebook/dinov2-base", "f9e44c814b77203eaa57a6bdbbd535f21ede1415", 346'345'912,
            "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841"},
    HubFile{"depth-anything/Depth-Anything-V2-Small-hf", "5426e4f0f36572d16453bbda7a8389317b1bef99",
            99'173'660, "3152477ce0d8d6978d76b995120de97cb5b928701fd0f817769f59e249a16b70"}};

inline constexpr std::string_view kConfigFile = "config.json";

// Low-rank adapters, which are merged into a checkpoint's weights when those are prepared.
struct Adapters {
  std::string_view bytes;     // A safetensors file, or empty for no adapters.
  std::string_view only_for;  // If this SHA-256 is given, other checkpoints are left as they are.
};

// Returns the weights from UserCacheFolder(), or else fetches them from the hub and caches them.
absl::StatusOr<BackboneWeights> FetchBackbone(const HubFile& file, const DownloadProgress& progress,
                                              const DownloadLimits& limits = {},
                                              const Adapters& adapters = {});

// Returns the rendered room on which new weights are checked against float.
cv::Mat3b ProbeImage();

// Caches `weights` under their identity, where FetchBackbone() will find them.
void CacheBackbone(const BackboneWeights& weights);

// Opens the backbone that `source` names. `source` is one of kNamedBackbones (with or without its
// owner, in any letter case), the path of a model.safetensors or of its folder, or kNoBackbone,
// which returns null. A kConfigFile beside the weights is read too.
absl::StatusOr<std::shared_ptr<const Backbone>> OpenBackbone(const std::string& source,
                                                             const Adapters& adapters = {},
                                                             const DownloadProgress& progress = {},
                                                             const DownloadLimits& limits = {});

}  // namespace fathom
