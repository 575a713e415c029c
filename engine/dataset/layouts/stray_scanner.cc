// Reads a Stray Scanner recording. Frame N of rgb.mp4 has depth/N.png in millimetres, and
// confidence/N.png, which is 0 for low. odometry.csv has each frame's pose and, in newer versions,
// its intrinsics; camera_matrix.csv has the last frame's.
#include <map>

#include <absl/strings/str_join.h>

#include "engine/dataset/layouts/csv.h"
#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"
#include "engine/dataset/layouts/video_frames.h"

namespace fathom {
namespace {

struct Odometry {
  std::map<double, Intrinsics> camera_of_frame;
  int quarter_turns = 0;
};

absl::StatusOr<Odometry> ReadOdometry(const fs::path& file) {
  constexpr auto kHeader =
      std::to_array<std::string_view>({"frame", "fx", "fy", "cx", "cy", "qx", "qy", "qz", "qw"});
  Odometry odometry;
  if (file.empty()) return odometry;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  ASSIGN_OR_RETURN(const auto rows, About(file.string(), ReadCsv(text, kHeader, 1)));
  // The app stores the sensor's landscape frames however the phone is held. A pose turns the
  // camera's axes (x right, y down) into the world's (y up).
  cv::Point2d sky;
  for (const CsvRow& row : rows) {
    const std::span cells(row.cells);
    if (const auto k = ParseNumbers(absl::StrJoin(cells.first(5), ";")); k.size() == 5)
      odometry.camera_of_frame[k[0]] = {k[1], k[2], k[3], k[4]};
    if (const auto q = ParseNumbers(absl::StrJoin(cells.last(4), ";")); q.size() == 4)
      sky += cv::Point2d(2 * (q[0] * q[1] + q[2] * q[3]), 1 - 2 * (q[0] * q[0] + q[2] * q[2]));
  }
  if (std::abs(sky.x) > std::abs(sky.y) + 0.25 * rows.size())
    odometry.quarter_turns = sky.x < 0 ? 1 : 3;
  return odometry;
}

}  // namespace

absl::StatusOr<bool> ReadStrayScanner(const Folder& folder, const DatasetOptions& options,
                                      Dataset& dataset) {
  const fs::path video = folder.Find({"rgb.mp4"});
  const fs::path matrix = folder.Find({"camera_matrix.csv"});
  if (video.empty() || matrix.empty()) return false;
  ASSIGN_OR_RETURN(const CameraCalibration last_camera, ReadCameraMatrix(matrix));
  ASSIGN_OR_RETURN(const Odometry odometry, ReadOdometry(folder.Find({"odometry.csv"})));
  ASSIGN_OR_RETURN(const std::shared_ptr<VideoFrames> frames,
                   About(video.string(), VideoFrames::Open(video, options.cache_frames)));
  const fs::path confidence = folder.Find({"confidence"});
  const std::vector<Stamped> maps = StampedByName(folder.FilesIn("depth"), 1);
  if (maps.empty()) dataset.problems.push_back(folder.path.string() + ": it has no depth maps");
  int beyond = 0;
  for (const Stamped& map : maps) {
    if (!HasDepthExtension(map.file)) continue;
    if (map.seconds >= frames->count()) {
      ++beyond;
      continue;
    }
    const int frame = map.seconds;
    const auto own = odometry.camera_of_frame.find(frame);
    const Intrinsics& lens =
        own != odometry.camera_of_frame.end() ? own->second : last_camera.intrinsics;
    const fs::path mask = confidence / map.file.filename().replace_extension(".png");
    dataset.pairs.push_back(
        {.image = video,
         .depth = map.file,
         .record = frame,
         .calibration =
             CameraCalibration{lens, odometry.quarter_turns == 0 ? cv::Size() : frames->size()},
         .mask = !confidence.empty() && Exists(mask) ? mask : fs::path(),
         .quarter_turns = odometry.quarter_turns,
         .inter_frame = !frames->IsKeyFrame(frame),
         .read_image = [frames, frame] { return frames->Read(frame); }});
  }
  if (beyond > 0) {
    dataset.notes.push_back(absl::StrCat(video.string(), ": it ends after ", frames->count(),
                                         " frames, so depth maps are passed over: ", beyond));
  }
  return true;
}

}  // namespace fathom
