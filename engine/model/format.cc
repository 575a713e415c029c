#include "engine/model/format.h"

#include <sstream>

#include <absl/functional/function_ref.h>
#include <absl/strings/str_format.h>
#include <nlohmann/json.hpp>

#include "engine/base/checksums.h"
#include "engine/model/contents.h"
#include "engine/model/validate.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kDataFile = "model.bin";
constexpr std::string_view kMagic = "FATHOMDB";

std::string Hex(uint32_t checksum) { return absl::StrFormat("%08x", checksum); }

// Over the compact form, so that spacing and line ends do not matter.
std::string ManifestChecksum(Json manifest) {
  manifest.erase("manifest_crc32c");
  return Hex(Crc32c(manifest.dump()));
}

absl::StatusOr<Json> ParseManifest(std::string_view text) {
  Json manifest = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!manifest.is_object()) return absl::DataLossError("manifest.json is damaged or incomplete");
  const uint32_t format = manifest.at("format_version");
  if (format != kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat("the model has format version ", format,
                                                      " and this release reads version ",
                                                      kFormatVersion, "; upgrade Fathom"));
  }
  if (manifest.at("manifest_crc32c") != ManifestChecksum(manifest)) {
    return absl::DataLossError("manifest.json does not match its checksum");
  }
  return manifest;
}

absl::StatusOr<Model> ModelIn(std::string_view manifest_text, std::istream& data, uint64_t bytes) {
  ASSIGN_OR_RETURN(const Json manifest, ParseManifest(manifest_text));
  const Json& expected = manifest.at("files").at(kDataFile);
  if (expected.at("bytes") != bytes) {
    return absl::DataLossError(
        absl::StrCat(kDataFile, " has ", bytes, " bytes, not ", expected.at("bytes").dump()));
  }
  Model model;
  BackboneWeights backbone;
  SectionReader reader(data, bytes, kMagic, kFormatVersion);
  VisitModel(model, backbone, reader);
  ASSIGN_OR_RETURN(const uint32_t checksum, reader.Finish());
  if (expected.at("crc32c") != Hex(checksum)) {
    return absl::DataLossError("model.bin does not match its checksum");
  }
  model.manifest = manifest.dump();
  if (!backbone.blocks.empty()) {
    if (!backbone.Consistent()) return absl::DataLossError("the backbone has inconsistent sizes");
    model.pretrained.backbone = std::make_shared<const Backbone>(std::move(backbone));
  }
  RETURN_IF_ERROR(Validate(model));
  model.index.Sketch();
  return model;
}

absl::StatusOr<Model> ModelIn(const fs::path& folder) {
  ASSIGN_OR_RETURN(const std::string manifest, ReadFile(folder / kManifestFile, 16 << 20));
  RETURN_IF_ERROR(ParseManifest(manifest).status());  // A newer format may have other files.
  std::ifstream data(folder / kDataFile, std::ios::binary);
  if (!data) return SystemError(folder / kDataFile);
  return ModelIn(manifest, data, fs::file_size(folder / kDataFile));
}

}  // namespace

absl::Status WriteModel(const Model& model, const fs::path& folder, Precision precision) {
  const BackboneWeights none;
  const Backbone* backbone = model.pretrained.backbone.get();
  SectionWriter writer(folder / kDataFile, kMagic, kFormatVersion, precision);
  VisitModel(model, backbone != nullptr ? backbone->weights() : none, writer);
  ASSIGN_OR_RETURN(const uint32_t checksum, writer.Finish());

  Json manifest = {{"format_version", kFormatVersion}};
  manifest.update(Json::parse(model.manifest));
  manifest["files"][kDataFile] = {{"bytes", writer.bytes()}, {"crc32c", Hex(checksum)}};
  manifest["manifest_crc32c"] = ManifestChecksum(manifest);
  RETURN_IF_ERROR(WriteFile(folder / kManifestFile, manifest.dump(2) + "\n"));
  RETURN_IF_ERROR(Sync(folder / kDataFile));
  RETURN_IF_ERROR(Sync(folder / kManifestFile));
  return Sync(folder);
}

absl::StatusOr<Model> ReadModel(const fs::path& folder) {
  return About(folder.string(),
               CatchAs(absl::StatusCode::kDataLoss, [&] { return ModelIn(folder); }));
}

absl::StatusOr<Model> ParseModel(std::string_view manifest, std::string_view data) {
  std::istringstream stream{std::string(data)};
  return CatchAs(absl::StatusCode::kDataLoss,
                 [&] { return ModelIn(manifest, stream, data.size()); });
}

}  // namespace fathom
