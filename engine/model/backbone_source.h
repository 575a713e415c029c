// Where a backbone's weights come from: a model hub, through a cache, or a file of the user's.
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

// From the UserCacheFolder(), or else from the hub into that folder.
absl::StatusOr<BackboneWeights> FetchBackbone(const HubFile& file, const DownloadProgress& progress,
                                              const DownloadLimits& limits = {});

// Puts `weights` where FetchBackbone() looks for those of their source file.
void CacheBackbone(const BackboneWeights& weights);

// `source` is the default's name, with or without its owner; a model.safetensors, or its folder; or
// kNoBackbone, which gives null.
absl::StatusOr<std::shared_ptr<const Backbone>> OpenBackbone(const std::string& source,
                                                             const DownloadProgress& progress = {},
                                                             const DownloadLimits& limits = {});

}  // namespace fathom
