// Reads ROS 2 bags in MCAP. The files of a folder with a metadata.yaml are parts of one recording,
// and otherwise each file is a recording.
#include <fstream>

#include <absl/strings/match.h>

#include "engine/base/natural_order.h"
#include "engine/dataset/layouts/bag_topics.h"
#include "engine/dataset/layouts/layouts.h"
#include "engine/io/bag/mcap.h"

namespace fathom {
namespace {

struct BagMessage {
  double seconds;
  McapLocation location;
};

struct BagIndex {
  std::map<std::string, CameraTopic> topics;
  std::map<std::string, RosCameraInfo> cameras;  // Each topic's first message.
  std::map<std::pair<fs::path, std::string>, std::vector<BagMessage>>
      pictures;  // By file and topic.
};

absl::Status IndexMessage(const fs::path& file, const McapMessage& message, BagIndex& index) {
  const RosType type = RosTypeOf(message.schema);
  if (type == RosType::kOther) return absl::OkStatus();
  const std::string topic(message.topic);
  if (type == RosType::kCameraInfo) {
    if (index.cameras.contains(topic)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const RosCameraInfo info, ParseRosCameraInfo(message.start));
    index.cameras[topic] = info;
    index.topics[topic] = {.type = type, .frame_id = info.frame_id};
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const RosImage image, ParseRosImage(message.start, type));
  // A plug-in that can't compress a topic's kind of image publishes empty messages.
  if (image.data.empty()) return absl::OkStatus();
  index.topics.try_emplace(topic, type, RosContentOf(image, topic), std::string(image.frame_id));
  index.pictures[{file, topic}].push_back(
      {image.seconds != 0 ? image.seconds : message.log_nanoseconds / 1e9, message.location});
  return absl::OkStatus();
}

// Returns what is wrong with the file, if anything. Its readable messages are indexed either way.
absl::Status IndexBag(const fs::path& file, BagIndex& index) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return SystemError(file);
  absl::Status fault;
  const auto visit = [&](const McapMessage& message) {
    fault.Update(About(message.topic, IndexMessage(file, message, index)));
  };
  ASSIGN_OR_RETURN(const McapDamage damage, About(file.string(), ScanMcap(stream, visit)));
  if (damage.truncated) fault.Update(absl::DataLossError("truncated, so its last frames are lost"));
  if (damage.skipped_records > 0)
    fault.Update(absl::DataLossError(absl::StrCat("damaged chunks: ", damage.skipped_records)));
  return About(file.string(), fault);
}

// Returns a function that reads a message, and gives what `decode` makes of its image.
template <class Decode>
auto MessageReader(const fs::path& file, McapLocation location, RosType type, Decode decode) {
  return [=]() -> std::invoke_result_t<Decode, RosImage> {
    std::ifstream stream(file, std::ios::binary);
    ASSIGN_OR_RETURN(const std::string message, ReadMcapMessage(stream, location));
    ASSIGN_OR_RETURN(const RosImage image, ParseRosImage(message, type));
    return decode(image);
  };
}

absl::StatusOr<std::optional<CameraCalibration>> CameraOfBag(const BagIndex& index,
                                                             const BagTopics& topics) {
  if (topics.camera_info.empty()) return std::nullopt;
  const RosCameraInfo& info = index.cameras.at(topics.camera_info);
  const auto& camera = absl::StrContains(topics.image, "image_rect") ? info.rectified : info.raw;
  if (absl::IsNotFound(camera.status())) return std::nullopt;
  return About(topics.camera_info, camera);
}

std::vector<Stamped> InOrderOfTime(const fs::path& file, const std::vector<BagMessage>& messages) {
  std::vector<Stamped> stamped;
  stamped.reserve(messages.size());
  for (int i = 0; i < messages.size(); ++i) stamped.push_back({messages[i].seconds, file, i});
  std::ranges::stable_sort(stamped, {}, &Stamped::seconds);
  return stamped;
}

absl::Status ReadRecording(const fs::path& name, std::span<const fs::path> files,
                           const BagTopics& given, Dataset& dataset) {
  BagIndex index;
  for (const fs::path& file : files) {
    if (const absl::Status fault = IndexBag(file, index); !fault.ok())
      dataset.problems.emplace_back(fault.message());
  }
  // The faults say more than a list of no topics would.
  if (index.topics.empty() && !dataset.problems.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const BagTopics topics, About(name.string(), ChooseTopics(index.topics, given)));
  ASSIGN_OR_RETURN(const auto camera, About(name.string(), CameraOfBag(index, topics)));
  const CameraTopic& colour = index.topics.at(topics.image);
  const CameraTopic& depth = index.topics.at(topics.depth);
  dataset.notes.push_back(absl::StrCat(
      name.string(), ": images are from ", topics.image, ", depth is from ", topics.depth,
      camera ? ", and the camera is from " + topics.camera_info : ", and no topic gives the camera",
      colour.frame_id == depth.frame_id
          ? ""
          : "; their frame_ids differ, so the depth may not be aligned"));
  for (const fs::path& file : files) {
    const std::vector<BagMessage>& images = index.pictures[{file, topics.image}];
    const std::vector<BagMessage>& depths = index.pictures[{file, topics.depth}];
    if (images.empty() || depths.empty()) continue;
    MatchByTime(file, InOrderOfTime(file, images), InOrderOfTime(file, depths), dataset,
                [&](PairFiles& pair, const Stamped& image, const Stamped& map) {
                  pair.record = image.record;
                  pair.calibration = camera;
                  pair.read_image =
                      MessageReader(file, images[image.record].location, colour.type, RosImageFile);
                  pair.read_depth =
                      MessageReader(file, depths[map.record].location, depth.type,
                                    [](const RosImage& values) { return RosDepthValues(values); });
                });
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> ReadRosBags(const Folder& folder, const DatasetOptions& options,
                                 Dataset& dataset) {
  std::vector<fs::path> files = folder.files;
  std::erase_if(files, [](const fs::path& file) { return Extension(file) != ".mcap"; });
  if (files.empty()) return false;
  std::ranges::sort(files, NaturalLess);
  if (!folder.Find({"metadata.yaml"}).empty()) {
    RETURN_IF_ERROR(ReadRecording(folder.path, files, options.topics, dataset));
    return true;
  }
  for (const fs::path& file : files) {
    const size_t first = dataset.pairs.size();
    RETURN_IF_ERROR(ReadRecording(file, {&file, 1}, options.topics, dataset));
    for (size_t i = first; i < dataset.pairs.size() && files.size() > 1; ++i)
      dataset.pairs[i].scene = file.stem();
  }
  return true;
}

}  // namespace fathom
