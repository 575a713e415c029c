#pragma once

#include <map>
#include <span>
#include <vector>

#include "client/cli/inputs.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// Finds each image's map for --hint. The const methods are thread-safe.
class Hints {
 public:
  // `path` is a map, a folder of maps, or empty.
  static absl::StatusOr<Hints> Find(const fs::path& path, std::span<const Input> images);

  // Lists every map, whether or not an image uses it.
  const std::vector<fs::path>& files() const { return files_; }

  // Puts the image's map into the request. Without --hint, this does nothing.
  absl::Status AddTo(const Input& image, v1::EstimateDepthRequest& request) const;

 private:
  absl::StatusOr<fs::path> MapOf(const Input& image) const;

  fs::path path_;
  bool folder_ = false;
  std::vector<fs::path> files_;
  // A map's place is its path within the folder, without its extension.
  std::multimap<fs::path, fs::path> by_place_;
  std::multimap<fs::path, fs::path> by_stem_;
  std::map<fs::path, int> images_by_stem_;
};

}  // namespace fathom
