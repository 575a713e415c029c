// Recognises the files of a model store, so that no command replaces one.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "engine/base/files.h"

namespace fathom {

inline constexpr std::string_view kManifestFile = "manifest.json";
// This file holds the highest number ever given out, so deleting a version does not free its
// number.
inline constexpr std::string_view kCounterFile = ".last-version";

// Returns the names of the files that were published in `folder`, or none if it is not a model
// version. The manifest decides, since a user's own folder may also have a number as its name.
std::set<std::string> VersionFiles(const fs::path& folder);

// Returns whether `path` leads to a file of a version or a store, or to a backbone's weights.
bool IsModelFile(const fs::path& path);

}  // namespace fathom
