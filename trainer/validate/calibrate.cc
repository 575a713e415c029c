#include "trainer/validate/calibrate.h"

#include "trainer/validate/cross_validate.h"
#include "trainer/validate/fit_familiarity.h"
#include "trainer/validate/fit_zoom.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

absl::Status FitFamiliarity(const HeldOutEstimator& held_out, const Workers& workers,
                            ModelParameters& model) {
  const auto cues = [&](int pair) -> absl::StatusOr<RowVector> {
    ASSIGN_OR_RETURN(const Frame frame, held_out.set.ReadFrame(pair));
    return PatchStatistics(MeasureCues(frame));
  };
  const auto every = [](int /*pair*/) { return true; };
  ASSIGN_OR_RETURN(model.gaussians, FitGaussians(held_out.set, model.index, every, cues, workers));
  if (model.pretrained.backbone == nullptr) return absl::OkStatus();
  for (const Quality quality : kQualities) {
    const auto decoded = [&](int pair) { return held_out.decodings.Has(quality, pair); };
    const auto descriptor = [&](int pair) {
      return held_out.decodings.At(quality)[pair].descriptor;
    };
    ASSIGN_OR_RETURN(model.pretrained.levels[static_cast<int>(quality)].gaussians,
                     FitGaussians(held_out.set, model.index, decoded, descriptor, workers));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Json> Calibrate(const HeldOutEstimator& held_out, const Workers& workers,
                               ModelParameters& model) {
  RETURN_IF_ERROR(FitFamiliarity(held_out, workers, model));
  if (!model.stack.empty()) {
    for (const Method method : MethodsOf(model)) {
      ASSIGN_OR_RETURN(model.CalibrationOf(method).zoom_response,
                       FitZoomResponse(held_out, method, workers));
      if (PlanOf(method).registration != Registration::kLearned) continue;
      ASSIGN_OR_RETURN(model.CalibrationOf(method).trust, FitTrust(held_out, method, workers));
      // The qualities share all of their calibration but the uncertainty.
      for (const Quality quality : QualitiesOf(method))
        model.CalibrationOf(method, quality) = model.CalibrationOf(method);
    }
  }
  ErrorsByMethod errors;
  Json scores = Json::array();
  for (int dataset = 0; dataset < held_out.set.folders.size(); ++dataset) {
    ASSIGN_OR_RETURN(scores[dataset], CrossValidate(held_out, dataset, workers, errors));
  }
  if (model.stack.empty()) return scores;
  for (const auto& [setting, samples] : errors) {
    const auto [method, quality] = setting;
    // Revisits that failed to register do not represent new places, so calibration leaves scenes
    // out. But `stack` never registers, so in a one-scene model it falls back on leaving pairs out.
    const HoldoutKind kind = PlanOf(method).registration == Registration::kNone
                                 ? StrictestHoldout(model.index)
                                 : HoldoutKind::kSceneLeftOut;
    model.CalibrationOf(method, quality).uncertainty = FitUncertainty(samples, kind, workers);
  }
  return scores;
}

}  // namespace fathom
