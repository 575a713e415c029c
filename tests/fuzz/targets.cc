#include "tests/fuzz/targets.h"

#include <sstream>

#include "engine/base/bearer_tokens.h"
#include "engine/dataset/layouts/csv.h"
#include "engine/io/bag/mcap.h"
#include "engine/io/bag/ros_images.h"
#include "engine/io/camera/camera_file.h"
#include "engine/io/formats/depth_header.h"
#include "engine/io/formats/npy.h"
#include "engine/io/image/header.h"
#include "engine/io/image/image.h"
#include "engine/io/results/ledger.h"
#include "engine/io/tensors/reader.h"
#include "engine/io/tensors/safetensors.h"
#include "engine/model/contents.h"
#include "engine/model/format1.h"
#include "engine/stages/backbone/config.h"
#include "server/http/form.h"

namespace fathom {
namespace {

bool ParseCsv(std::string_view bytes) {
  constexpr auto kColumns = std::to_array<std::string_view>({"image", "depth", "scene"});
  return ReadCsv(bytes, kColumns, 2).ok();
}

bool ParseImage(std::string_view bytes) {
  const bool has_header = ReadHeader(bytes).ok();
  return DecodeImage(bytes, {.max_pixels = 1 << 16}).ok() && has_header;
}

bool ParseMcap(std::string_view bytes) {
  std::istringstream file{std::string(bytes)};
  std::vector<McapLocation> locations;
  const auto damage = ScanMcap(
      file, [&](const McapMessage& message) { locations.push_back(message.location); }, 1 << 16);
  return damage.ok() && !locations.empty() && ReadMcapMessage(file, locations.back()).ok();
}

bool ParseRosMessage(std::string_view bytes) {
  bool valid = ParseRosCameraInfo(bytes).ok();
  for (const RosType type : {RosType::kImage, RosType::kCompressedImage}) {
    const absl::StatusOr<RosImage> image = ParseRosImage(bytes, type);
    if (image.ok()) valid |= RosDepthValues(*image, 1 << 16).ok() || RosImageFile(*image).ok();
  }
  return valid;
}

// The first line is the Content-Type.
bool ParseFormAfterItsType(std::string_view bytes) {
  const std::string_view type = bytes.substr(0, bytes.find('\n'));
  return IsForm(type) && ParseForm(type, bytes.substr(type.size())).ok();
}

bool ParseTensors(std::string_view bytes) {
  return CatchAs(absl::StatusCode::kInvalidArgument,
                 [&] {
                   Safetensors(bytes).Read("a", 2);
                   return absl::OkStatus();
                 })
      .ok();
}

bool ParseConfig(std::string_view bytes) {
  return CatchAs(absl::StatusCode::kInvalidArgument,
                 [&] {
                   ParseCheckpointConfig(bytes, 12);
                   return absl::OkStatus();
                 })
      .ok();
}

// Below the checksum, which would turn every mutation away.
bool ParseModelData(ByteSource& file, absl::StatusOr<TensorTable> table) {
  if (!table.ok()) return false;
  TensorReader reader(file, *std::move(table));
  ModelParameters model;
  BackboneWeights backbone;
  VisitModel(model, backbone, reader);
  return reader.Finish().ok() && !backbone.Consistent();
}

bool ParseFormat1(std::string_view bytes) {
  ByteSource file(bytes);
  return ParseModelData(file, ReadFormat1Table(file));
}

bool ParseFormat2(std::string_view bytes) {
  ByteSource file(bytes);
  return ParseModelData(file, ReadSafetensorsTable(file));
}

constexpr auto kTargets = std::to_array<FuzzTarget>({
    {"camera", [](std::string_view bytes) { return ParseCameraFile(bytes).ok(); }},
    {"config", ParseConfig},
    {"csv", ParseCsv},
    {"depth", [](std::string_view bytes) { return ReadDepthHeader(bytes).ok(); }},
    {"form", ParseFormAfterItsType},
    {"image", ParseImage},
    {"ledger", [](std::string_view bytes) { return ParseEntry(bytes).has_value(); }},
    {"mcap", ParseMcap},
    {"npy", [](std::string_view bytes) { return DecodeNpy(bytes).ok(); }},
    {"ros", ParseRosMessage},
    {"safetensors", ParseTensors},
    {"format1", ParseFormat1},
    {"format2", ParseFormat2},
    {"tokens", [](std::string_view bytes) { return ParseTokens(bytes).ok(); }},
});

}  // namespace

std::span<const FuzzTarget> FuzzTargets() { return kTargets; }

}  // namespace fathom
