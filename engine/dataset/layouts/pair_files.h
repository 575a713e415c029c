// Describes where a data set's pairs are stored, before any of them is read.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/base/given_camera.h"

namespace fathom {

struct PairFiles {
  fs::path image;
  fs::path depth;
  std::string scene;                      // Empty if not given.
  std::optional<double> units_per_metre;  // Set if the layout defines the depth's unit.
  std::optional<int> record;              // The index from 0, if `image` holds many pictures.
  // The layout may give the camera of the image as it is stored. Unknown cx and cy are 0.
  // It must have its size if the image is to be turned.
  std::optional<CameraCalibration> calibration;
  fs::path mask;              // Depth is no measurement where this optional picture is black.
  int quarter_turns = 0;      // This many clockwise turns make the image and the depth upright.
  bool rotated_bits = false;  // The depth's 16 bits are rotated left by 3.
  // The image is a video's frame that can be decoded only after others, and so is slow to reach.
  bool inter_frame = false;

  // A layout sets these where `image` or `depth` is not an ordinary file of its kind. They are
  // thread-safe, and return an encoded image and the depth's values as they are stored.
  std::function<absl::StatusOr<std::string>()> read_image;
  std::function<absl::StatusOr<cv::Mat>()> read_depth;

  // Return the path, followed by the record's number if there is one.
  std::string Name() const;
  std::string DepthName() const { return depth == image ? Name() : depth.string(); }
  // Returns a key that is the same for every spelling of the path and every link to the image.
  std::string Identity() const;
};

struct Dataset {
  fs::path folder;
  std::set<std::string> layouts;      // The names of the layouts and conventions that were found.
  std::vector<PairFiles> pairs;       // There is at least one pair.
  std::vector<std::string> problems;  // Each names a file or row that is not among the pairs.
  std::vector<std::string> repeats;   // Each names a pair that was listed again, and is kept once.
  std::vector<std::string> notes;     // Each says what the reader assumed or skipped.
};

// Selects the split of a data set that comes with splits.
enum class Split : uint8_t { kTrain, kValidation, kTest };

// The topics to read from a ROS bag. An empty one is chosen if only one can be meant.
struct BagTopics {
  std::string image;
  std::string depth;
  std::string camera_info;
};

struct DatasetOptions {
  Split split = Split::kTest;
  BagTopics topics;
  // If true, frames decoded from a video are kept in a temporary file, to be read again quickly.
  bool cache_frames = false;
};

// Resolves symbolic links and dots in as much of `path` as exists.
fs::path Resolved(const fs::path& path);

// Returns false for a path that can't be reached, where fs::exists() would throw.
bool Exists(const fs::path& path);

// Works like ReadFile(), but never returns FAILED_PRECONDITION, which is reserved for faults of the
// whole data set.
absl::StatusOr<std::string> ReadPairFile(const fs::path& path);

bool HasDepthExtension(const fs::path& path);

}  // namespace fathom
