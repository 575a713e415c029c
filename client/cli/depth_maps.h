#pragma once

#include <map>
#include <span>
#include <vector>

#include "client/cli/inputs.h"
#include "client/cli/video_support.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// Finds each image's map for --hint or --depth. The const methods are thread-safe.
class DepthMaps {
 public:
  // `path` is a map, a folder of maps, or empty. Messages name `flag`, which is --hint or --depth.
  static absl::StatusOr<DepthMaps> Find(std::string_view flag, const fs::path& path,
                                        std::span<const Input> images, int videos = 0);

  bool empty() const { return path_.empty(); }
  bool is_folder() const { return folder_; }
  // Lists every map, whether or not an image uses it.
  const std::vector<fs::path>& files() const { return files_; }

  // Puts the image's map into `map`. The error is NOT_FOUND if the folder has none for the image.
  absl::Status Read(const Input& image, v1::Hint& map) const;
  // Does the same for the request's evidence, unless this object is empty().
  absl::Status AddHint(const Input& image, v1::EstimateDepthRequest& request) const;

  // Returns a video's depth: the file that was given, its grey video, or its maps in order. Those
  // are in the subfolder of its name or, if it is the only input, may be in the folder itself.
  absl::StatusOr<Clip> ClipOf(const Input& video) const;
  // Returns what to give Read() for the frame named `frame` of a clip that ClipOf() found.
  Input FrameOf(const Clip& clip, const std::string& frame) const;

 private:
  // A map's place is its path within the folder, without its extension.
  using Index = std::multimap<fs::path, fs::path>;

  absl::StatusOr<fs::path> MapOf(const Input& image) const;

  fs::path path_;
  bool hints_ = true;
  bool folder_ = false;
  bool one_video_ = false;  // The only input is a video.
  std::vector<fs::path> files_;
  Index by_place_;
  Index by_stem_;
  std::map<fs::path, int> images_by_stem_;
};

}  // namespace fathom
