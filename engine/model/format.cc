#include "engine/model/format.h"

#include <algorithm>
#include <cmath>

#include <absl/crc/crc32c.h>
#include <absl/strings/str_format.h>
#include <nlohmann/json.hpp>

#include "engine/model/sections.h"
#include "engine/model/validate.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kManifestFile = "manifest.json";
constexpr std::string_view kDataFile = "model.bin";
constexpr std::string_view kMagic = "FATHOMDB";

// Records are stored as they lie in memory. A change to these sizes is a change of format.
static_assert(sizeof(Signature) == 528 && sizeof(Entry) == 604);
static_assert(sizeof(CoarseDepth) == 2404 && sizeof(StoredView) == 52504);

static_assert(sizeof(Adaptation) == 2380 && sizeof(Population) == 332932);

// The one list of what a model holds, for writing and for reading.
template <class ModelType, class Sections>
void VisitSections(ModelType& model, Sections& sections) {
  for (int i = 0; i < kDescriptorCount; ++i) {
    sections.Visit(absl::StrCat(kDescriptors[i].name, ".mean"), model.embedding[i].mean);
    sections.Visit(absl::StrCat(kDescriptors[i].name, ".basis"), model.embedding[i].basis);
  }
  sections.Visit("entries", model.index.entries);
  sections.Visit("scenes", model.index.scene_of_pair);
  sections.Visit("search_weights", model.index.weights);
  sections.Visit("centroids", model.index.centroids);
  sections.Visit("cluster_starts", model.index.cluster_starts);
  sections.Visit("cluster_members", model.index.members);
  sections.Visit("revisit_margin", model.index.revisit_margin);
  sections.Visit("coarse_depths", model.coarse_depths);
  sections.Visit("views", model.views);

  const auto visit_network = [&](std::string_view name, auto& network) {
    for (int i = 0; i < network.layers.size(); ++i) {
      sections.Visit(absl::StrCat(name, ".weights", i), network.layers[i].weights);
      sections.Visit(absl::StrCat(name, ".bias", i), network.layers[i].bias);
    }
  };
  for (int i = 0; i < kCueCount; ++i) visit_network(kCues[i].name, model.stack.cue_networks[i]);
  visit_network("stack", model.stack.paper_combiner);
  sections.Visit("adaptations", model.stack.adaptations);
  sections.Visit("regression", model.stack.regression);
  visit_network("fast", model.stack.fast_combiner);

  for (int i = 0; i < kMethodNames.size(); ++i) {
    auto& calibration = model.calibrations[i];
    sections.Visit(absl::StrCat(kMethodNames[i], ".zoom_response"), calibration.zoom_response);
    visit_network(absl::StrCat(kMethodNames[i], ".trust"), calibration.trust);
    visit_network(absl::StrCat(kMethodNames[i], ".uncertainty"), calibration.uncertainty.network);
    sections.Visit(absl::StrCat(kMethodNames[i], ".factors"), calibration.uncertainty.factors);
  }
  sections.Visit("populations", model.populations);
  sections.Visit("log_depth_range", model.log_depth_range);
  sections.Visit("mean_depths", model.mean_depths);
}

std::string Hex(absl::crc32c_t checksum) {
  return absl::StrFormat("%08x", static_cast<uint32_t>(checksum));
}

// Over the compact form, so that spacing and line ends do not matter.
std::string ManifestChecksum(Json manifest) {
  manifest.erase("manifest_crc32c");
  return Hex(absl::ComputeCrc32c(manifest.dump()));
}

absl::StatusOr<Json> ReadManifest(const fs::path& folder) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(folder / kManifestFile, 16 << 20));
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

absl::StatusOr<Model> Read(const fs::path& folder) {
  ASSIGN_OR_RETURN(const Json manifest, ReadManifest(folder));
  const Json& expected = manifest.at("files").at(kDataFile);
  Model model{.manifest = manifest.dump()};
  SectionReader reader(folder / kDataFile, expected.at("bytes"), kMagic, kFormatVersion);
  VisitSections(model, reader);
  ASSIGN_OR_RETURN(const absl::crc32c_t checksum, reader.Finish());
  if (expected.at("crc32c") != Hex(checksum)) {
    return absl::DataLossError("model.bin does not match its checksum");
  }
  RETURN_IF_ERROR(Validate(model));
  return model;
}

}  // namespace

absl::Status WriteModel(const Model& model, const fs::path& folder) {
  SectionWriter writer(folder / kDataFile, kMagic, kFormatVersion);
  VisitSections(model, writer);
  ASSIGN_OR_RETURN(const absl::crc32c_t checksum, writer.Finish());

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
  return About(folder.string(), CatchAs(absl::StatusCode::kDataLoss, [&] { return Read(folder); }));
}

}  // namespace fathom
