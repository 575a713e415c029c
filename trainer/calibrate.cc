#include "trainer/calibrate.h"

#include "trainer/cross_validate.h"
#include "trainer/fit_familiarity.h"
#include "trainer/fit_zoom.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

absl::Status FitFamiliarity(const Rehearsal& rehearsal, const Workers& workers, Model& model) {
  const auto cues = [&](int pair) -> absl::StatusOr<RowVector> {
    ASSIGN_OR_RETURN(const Frame frame, rehearsal.set.ReadFrame(pair));
    return PatchStatistics(MeasureCues(frame));
  };
  ASSIGN_OR_RETURN(model.populations, FitPopulations(rehearsal.set, model.index, cues, workers));
  if (rehearsal.sights.empty()) return absl::OkStatus();
  const auto descriptor = [&](int pair) { return rehearsal.sights[pair].descriptor; };
  ASSIGN_OR_RETURN(model.pretrained.populations,
                   FitPopulations(rehearsal.set, model.index, descriptor, workers));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Json>> Calibrate(const Rehearsal& rehearsal, const Workers& workers,
                                            Model& model) {
  RETURN_IF_ERROR(FitFamiliarity(rehearsal, workers, model));
  if (!model.stack.empty()) {
    for (const Method method : MethodsOf(model)) {
      ASSIGN_OR_RETURN(model.CalibrationOf(method).zoom_response,
                       FitZoomResponse(rehearsal, method, workers));
      if (method < Method::kFast) continue;
      ASSIGN_OR_RETURN(model.CalibrationOf(method).trust, FitTrust(rehearsal, method, workers));
    }
  }
  ErrorsByMethod errors;
  std::vector<Json> scores(rehearsal.set.folders.size());
  for (int dataset = 0; dataset < scores.size(); ++dataset) {
    ASSIGN_OR_RETURN(scores[dataset], CrossValidate(rehearsal, dataset, workers, errors));
  }
  if (model.stack.empty()) return scores;
  for (const auto& [method, samples] : errors) {
    // Revisits that happened not to register say nothing of new places. But `stack` never
    // registers, so in a model of one place they are all that it has.
    const Fold fold = method == Method::kStack ? StrictestFold(model.index) : Fold::kSceneLeftOut;
    model.CalibrationOf(method).uncertainty = FitUncertainty(samples, fold, workers);
  }
  return scores;
}

}  // namespace fathom
