#include "tests/fuzz/targets.h"

#include "engine/base/bearer_tokens.h"
#include "engine/dataset/csv.h"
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
    {"npy", [](std::string_view bytes) { return DecodeNpy(bytes).ok(); }},
    {"safetensors", ParseTensors},
    {"format1", ParseFormat1},
    {"format2", ParseFormat2},
    {"tokens", [](std::string_view bytes) { return ParseTokens(bytes).ok(); }},
});

}  // namespace

std::span<const FuzzTarget> FuzzTargets() { return kTargets; }

}  // namespace fathom
