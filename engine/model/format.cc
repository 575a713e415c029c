#include "engine/model/format.h"

#include <sstream>

#include <absl/crc/crc32c.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/str_format.h>
#include <nlohmann/json.hpp>

#include "engine/model/contents.h"
#include "engine/model/validate.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kDataFile = "model.bin";
constexpr std::string_view kMagic = "FATHOMDB";

struct Files {
  std::string manifest;
  std::unique_ptr<std::istream> data;
  uint64_t data_bytes;
};

std::string Hex(absl::crc32c_t checksum) {
  return absl::StrFormat("%08x", static_cast<uint32_t>(checksum));
}

// Over the compact form, so that spacing and line ends do not matter.
std::string ManifestChecksum(Json manifest) {
  manifest.erase("manifest_crc32c");
  return Hex(absl::ComputeCrc32c(manifest.dump()));
}

absl::StatusOr<Json> ParseManifest(const std::string& text) {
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

absl::StatusOr<Files> Open(const fs::path& folder) {
  Files files;
  ASSIGN_OR_RETURN(files.manifest, ReadFile(folder / kManifestFile, 16 << 20));
  RETURN_IF_ERROR(ParseManifest(files.manifest).status());  // A newer format may have other files.
  files.data = std::make_unique<std::ifstream>(folder / kDataFile, std::ios::binary);
  if (!*files.data) return SystemError(folder / kDataFile);
  files.data_bytes = fs::file_size(folder / kDataFile);
  return files;
}

// Returns the manifest.
absl::StatusOr<Json> ReadSections(const Files& files,
                                  absl::FunctionRef<void(SectionReader&)> visit) {
  ASSIGN_OR_RETURN(Json manifest, ParseManifest(files.manifest));
  const Json& expected = manifest.at("files").at(kDataFile);
  if (expected.at("bytes") != files.data_bytes) {
    return absl::DataLossError(absl::StrCat(kDataFile, " has ", files.data_bytes, " bytes, not ",
                                            expected.at("bytes").dump()));
  }
  SectionReader reader(*files.data, files.data_bytes, kMagic, kFormatVersion);
  visit(reader);
  ASSIGN_OR_RETURN(const absl::crc32c_t checksum, reader.Finish());
  if (expected.at("crc32c") != Hex(checksum)) {
    return absl::DataLossError("model.bin does not match its checksum");
  }
  return manifest;
}

absl::Status WriteSections(const fs::path& folder, const Json& facts, Precision precision,
                           absl::FunctionRef<void(SectionWriter&)> visit) {
  SectionWriter writer(folder / kDataFile, kMagic, kFormatVersion, precision);
  visit(writer);
  ASSIGN_OR_RETURN(const absl::crc32c_t checksum, writer.Finish());

  Json manifest = {{"format_version", kFormatVersion}};
  manifest.update(facts);
  manifest["files"][kDataFile] = {{"bytes", writer.bytes()}, {"crc32c", Hex(checksum)}};
  manifest["manifest_crc32c"] = ManifestChecksum(manifest);
  RETURN_IF_ERROR(WriteFile(folder / kManifestFile, manifest.dump(2) + "\n"));
  RETURN_IF_ERROR(Sync(folder / kDataFile));
  RETURN_IF_ERROR(Sync(folder / kManifestFile));
  return Sync(folder);
}

absl::Status Check(const BackboneWeights& weights) {
  return weights.Consistent() ? absl::OkStatus()
                              : absl::DataLossError("the backbone has inconsistent sizes");
}

absl::StatusOr<Model> ModelIn(const Files& files) {
  Model model;
  BackboneWeights backbone;
  ASSIGN_OR_RETURN(const Json manifest, ReadSections(files, [&](SectionReader& reader) {
                     VisitModel(model, backbone, reader);
                   }));
  model.manifest = manifest.dump();
  if (!backbone.blocks.empty()) {
    RETURN_IF_ERROR(Check(backbone));
    model.pretrained.backbone = std::make_shared<const Backbone>(std::move(backbone));
  }
  RETURN_IF_ERROR(Validate(model));
  return model;
}

}  // namespace

absl::Status WriteModel(const Model& model, const fs::path& folder, Precision precision) {
  const BackboneWeights none;
  const Backbone* backbone = model.pretrained.backbone.get();
  return WriteSections(folder, Json::parse(model.manifest), precision, [&](SectionWriter& writer) {
    VisitModel(model, backbone != nullptr ? backbone->weights() : none, writer);
  });
}

absl::StatusOr<Model> ReadModel(const fs::path& folder) {
  return About(folder.string(),
               CatchAs(absl::StatusCode::kDataLoss, [&]() -> absl::StatusOr<Model> {
                 ASSIGN_OR_RETURN(const Files files, Open(folder));
                 return ModelIn(files);
               }));
}

absl::StatusOr<Model> ParseModel(std::string_view manifest, std::string_view data) {
  return CatchAs(absl::StatusCode::kDataLoss, [&] {
    return ModelIn({std::string(manifest), std::make_unique<std::istringstream>(std::string(data)),
                    data.size()});
  });
}

absl::Status WriteBackbone(const BackboneWeights& weights, const fs::path& folder) {
  return WriteSections(folder, Json::object(), Precision::kSingle,
                       [&](SectionWriter& writer) { VisitBackbone(weights, writer); });
}

absl::StatusOr<BackboneWeights> ReadBackbone(const fs::path& folder) {
  return CatchAs(absl::StatusCode::kDataLoss, [&]() -> absl::StatusOr<BackboneWeights> {
    ASSIGN_OR_RETURN(const Files files, Open(folder));
    BackboneWeights weights;
    RETURN_IF_ERROR(ReadSections(files, [&](SectionReader& reader) {
                      VisitBackbone(weights, reader);
                    }).status());
    RETURN_IF_ERROR(Check(weights));
    return weights;
  });
}

}  // namespace fathom
