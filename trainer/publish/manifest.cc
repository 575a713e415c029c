#include "trainer/publish/manifest.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "trainer/ingest/holdout.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

double Rounded(float value) { return std::round(value * 1e4) / 1e4; }

Json Notes(const ModelParameters& model, int left_out) {
  const Index& index = model.index;
  Json notes = Json::array();
  if (left_out > 0)
    notes.push_back(absl::StrCat("left out as unreadable or unmatched: ", left_out));
  if (!IsPossible(index, HoldoutKind::kPairLeftOut)) {
    notes.push_back("one pair is too few to tune or score, so the model uses default settings");
  } else if (!IsPossible(index, HoldoutKind::kSceneLeftOut)) {
    notes.push_back("every pair shows one place, so nothing measures the model in a new one");
  }
  if (std::ranges::none_of(model.cameras, &Camera::known)) {
    notes.push_back(
        "the lens is not known from --fov, EXIF or the data set, so a new place is metric only "
        "with --same-camera");
  }
  if (model.stack.empty()) {
    notes.push_back(
        absl::StrCat("`stack`, `fast` and `accurate` need ", kMinPairsToStack, " pairs"));
  }
  if (model.gaussians.empty()) {
    notes.push_back("too few pairs to tell a familiar scene, so only a registered image is metric");
  }
  const auto& factors = model.CalibrationOf(MethodsOf(model).back()).uncertainty.factors;
  for (const bool registered : {false, true}) {
    if (factors[registered] > 0) continue;
    notes.push_back(absl::StrCat("too few examples to calibrate uncertainty in ",
                                 registered ? "revisited" : "new",
                                 " places, so it has a cautious default there"));
  }
  return notes;
}

Json DescribeDataset(const TrainingSet& set, int dataset, const Json& scores) {
  const DepthRange range = set.RangeOf(dataset);
  return Json{{"name", DatasetName(set.folders[dataset])},
              {"pairs", set.PairsOf(dataset).size()},
              {"depth_m",
               {{"min", Rounded(range.min_m)},
                {"median", Rounded(range.median_m)},
                {"max", Rounded(range.max_m)}}},
              {"cross_validation", scores}};
}

Json Settings(const TrainingSet& set, const ModelParameters& model, const Decodings& decodings) {
  const Index& index = model.index;
  Json settings = {{"depth_scale", set.depth_units_per_metre},
                   {"fov", set.camera.fov_degrees},
                   {"revisit_margin", Rounded(index.revisit_margin)}};
  if (set.camera.calibration) {
    const auto& [intrinsics, size, distortion] = *set.camera.calibration;
    settings["camera"] = {
        {"intrinsics", {intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy}},
        {"size", {size.width, size.height}},
        {"fisheye", distortion.model() == LensModel::kFisheye},
        {"distortion", distortion.coefficients()}};
  }
  for (int i = 0; i < kOwnDescriptors; ++i) {
    settings["search_weights"][kDescriptors[i].name] = Rounded(index.weights[i]);
  }
  for (const Method method : MethodsOf(model)) {
    settings["zoom_response"][Name(method)] = Rounded(model.CalibrationOf(method).zoom_response);
  }
  if (const Pretrained& pretrained = model.pretrained; pretrained.backbone != nullptr) {
    settings["backbone"] = {
        {"sha256", pretrained.backbone->source()},
        {"identity", pretrained.backbone->identity()},
        {"search_weight", Rounded(pretrained.retrieval.weights[kBackboneDescriptor])},
        {"k", pretrained.retrieval.k}};
    if (!pretrained.general.empty()) settings["backbone"]["moved_from_starter"] = decodings.share;
  }
  return settings;
}

}  // namespace

std::string MakeManifest(const TrainingSet& set, const ModelParameters& model, const Json& scores,
                         const Decodings& decodings, const WarmStart* start) {
  Json manifest = {{"pairs", set.pairs.size()},
                   {"scenes", model.index.SceneCount()},
                   {"clusters", model.index.centroids.size()},
                   {"settings", Settings(set, model, decodings)},
                   {"notes", Notes(model, set.left_out)}};
  if (set.thinned_out > 0) {
    manifest["notes"].push_back(
        absl::StrCat("thinned out of long runs of consecutive frames: ", set.thinned_out));
  }
  if (const int seen = std::ranges::count(decodings.unseen, false); seen > 0) {
    manifest["notes"].push_back(
        absl::StrCat("the backbone's adapters were tuned on ", seen,
                     " of the pairs, so `accurate` is scored and calibrated only on the others"));
  }
  if (model.pretrained.backbone != nullptr && decodings.share == 0) {
    manifest["notes"].push_back(
        "these pairs do not clearly improve on the starter's decoder, so `accurate` keeps it");
  }
  if (start != nullptr && start->added() > 0) {
    manifest["notes"].push_back(absl::StrCat(
        "the networks went on from those of a training without ", start->added(), " of the pairs"));
  }
  for (int dataset = 0; dataset < set.folders.size(); ++dataset) {
    manifest["data"][dataset] = DescribeDataset(set, dataset, scores[dataset]);
  }
  return manifest.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace fathom
