#include "engine/model/format.h"

#include <fstream>

#include <absl/strings/str_format.h>
#include <nlohmann/json.hpp>

#include "engine/base/checksums.h"
#include "engine/io/tensors/reader.h"
#include "engine/model/contents.h"
#include "engine/model/format1.h"
#include "engine/model/validate.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kDataFile = "model.bin";

std::string Hex(uint32_t checksum) { return absl::StrFormat("%08x", checksum); }

// The checksum covers the compact JSON, so that spacing and line ends do not matter.
std::string ManifestChecksum(Json manifest) {
  manifest.erase("manifest_crc32c");
  return Hex(Crc32c(manifest.dump()));
}

absl::StatusOr<Json> ParseManifest(std::string_view text) {
  Json manifest = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!manifest.is_object()) return absl::DataLossError("manifest.json is damaged or incomplete");
  const uint32_t format = manifest.at("format_version");
  if (format > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat("the model has format version ", format,
                                                      " and this release reads up to version ",
                                                      kFormatVersion, "; upgrade Fathom"));
  }
  if (manifest.at("manifest_crc32c") != ManifestChecksum(manifest)) {
    return absl::DataLossError("manifest.json does not match its checksum");
  }
  return manifest;
}

absl::Status ReadData(const Json& manifest, ByteSource& data, uint64_t max_held_bytes,
                      ModelParameters& model, BackboneWeights& backbone,
                      std::vector<ViewHead>& views) {
  const Json& expected = manifest.at("files").at(kDataFile);
  if (expected.at("bytes") != data.size()) {
    return absl::DataLossError(
        absl::StrCat("it has ", data.size(), " bytes, not ", expected.at("bytes").dump()));
  }
  ASSIGN_OR_RETURN(TensorTable table, manifest.at("format_version") == 1
                                          ? ReadFormat1Table(data)
                                          : ReadSafetensorsTable(data));
  TensorReader reader(data, std::move(table), max_held_bytes);
  VisitModel(model, backbone, reader);
  VisitViewHeads(views, reader);
  ASSIGN_OR_RETURN(const uint32_t checksum, reader.Finish());
  if (expected.at("crc32c") != Hex(checksum))
    return absl::DataLossError("it does not match its checksum");
  return absl::OkStatus();
}

absl::StatusOr<Model> ModelIn(const Json& manifest, ByteSource data, uint64_t max_held_bytes,
                              std::shared_ptr<const Backbone> given = nullptr) {
  ModelParameters model{.pretrained = {std::move(given)}};
  BackboneWeights backbone;
  std::vector<ViewHead> views;
  RETURN_IF_ERROR(
      About(kDataFile, ReadData(manifest, data, max_held_bytes, model, backbone, views)));
  if (!backbone.blocks.empty()) {
    if (!backbone.Consistent()) return absl::DataLossError("the backbone has inconsistent sizes");
    model.pretrained.backbone = std::make_shared<const Backbone>(std::move(backbone));
  }
  views.resize(model.views.size());  // A file that lacks these fields fails the check.
  RETURN_IF_ERROR(Validate(model, views));
  model.index.Sketch();
  return Model{std::make_shared<const ModelParameters>(std::move(model)), manifest.dump()};
}

absl::StatusOr<Model> ModelIn(const fs::path& folder, uint64_t max_held_bytes) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(folder / kManifestFile, 16 << 20));
  ASSIGN_OR_RETURN(const Json manifest, ParseManifest(text));
  ASSIGN_OR_RETURN(ByteSource data, ByteSource::Open(folder / kDataFile));
  return ModelIn(manifest, std::move(data), max_held_bytes);
}

absl::Status WriteHeld(const Model& model, const fs::path& folder, Precision precision) {
  const BackboneWeights none;
  const Backbone* backbone = model.parameters->pretrained.backbone.get();
  TensorWriter writer(precision);
  VisitModel(*model.parameters, backbone != nullptr ? backbone->weights() : none, writer);
  std::ofstream data(folder / kDataFile, std::ios::binary);
  const uint32_t checksum = writer.Write(data);
  const int64_t bytes = data.tellp();
  data.close();
  if (!data) return SystemError(folder / kDataFile);

  // The format version is the first key. It is always the current version, even if the model was
  // read from an older format.
  Json manifest = {{"format_version", nullptr}};
  manifest.update(Json::parse(model.manifest));
  manifest["format_version"] = kFormatVersion;
  manifest["files"][kDataFile] = {{"bytes", bytes}, {"crc32c", Hex(checksum)}};
  manifest["manifest_crc32c"] = ManifestChecksum(manifest);
  RETURN_IF_ERROR(WriteFile(folder / kManifestFile, manifest.dump(2) + "\n"));
  RETURN_IF_ERROR(Sync(folder / kDataFile));
  RETURN_IF_ERROR(Sync(folder / kManifestFile));
  return Sync(folder);
}

}  // namespace

absl::Status WriteModel(const Model& model, const fs::path& folder, Precision precision) {
  if (!model.parameters->views.file) return WriteHeld(model, folder, precision);
  return CatchAs(absl::StatusCode::kDataLoss, [&] {
    const auto whole = std::make_shared<ModelParameters>(*model.parameters);
    whole->views.Hold();
    return WriteHeld({whole, model.manifest}, folder, precision);
  });
}

absl::StatusOr<Model> ReadModel(const fs::path& folder, uint64_t max_held_bytes) {
  return About(folder.string(), CatchAs(absl::StatusCode::kDataLoss,
                                        [&] { return ModelIn(folder, max_held_bytes); }));
}

absl::StatusOr<Model> ParseModel(std::string_view manifest, std::string_view data,
                                 std::shared_ptr<const Backbone> backbone) {
  return CatchAs(absl::StatusCode::kDataLoss, [&]() -> absl::StatusOr<Model> {
    ASSIGN_OR_RETURN(const Json parsed, ParseManifest(manifest));
    return ModelIn(parsed, ByteSource(data), UINT64_MAX, std::move(backbone));
  });
}

}  // namespace fathom
