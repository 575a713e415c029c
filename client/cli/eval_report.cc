// Chooses the examples for the HTML report, and gathers their pictures.
#include <algorithm>
#include <ranges>

#include <absl/strings/str_format.h>

#include "client/cli/evaluation.h"
#include "client/cli/report.h"
#include "client/cli/scale_tally.h"
#include "engine/model/store.h"
#include "engine/pipeline.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

constexpr int kExamplesOfEachRank = 2;
constexpr int kNeighboursShown = 5;

// Returns the training images retrieved for `frame`. They come from the model's own files, because
// the API never returns a training image.
std::vector<RetrievedView> Retrieve(const ModelParameters& model, const Frame& frame) {
  std::vector<RetrievedView> views;
  const TracedEstimate estimate = EstimateFrame(model, frame, {}, {.registration = false});
  for (const Neighbour& neighbour :
       estimate.trace.neighbours | std::views::take(kNeighboursShown)) {
    const auto stored = model.views.At(PairOf(neighbour.entry));
    RetrievedView view{GreyOf(*stored), ToMetres(Unpack(stored->depth)), neighbour.weight};
    if (IsMirrored(neighbour.entry)) {
      cv::flip(view.grey, view.grey, 1);
      cv::flip(view.depth_m, view.depth_m, 1);
    }
    views.push_back(view);
  }
  return views;
}

absl::StatusOr<ReportExample> MakeExample(const Context& context, const EvalFlags& flags,
                                          const Outcome& outcome,
                                          const std::optional<Model>& model) {
  ASSIGN_OR_RETURN(const EstimatedPair estimated, EstimatePair(context, flags, outcome.files));
  const auto& [pair, reply] = estimated;
  ASSIGN_OR_RETURN(const cv::Mat1f estimate_m, FloatsOf(reply.depth()));
  ASSIGN_OR_RETURN(const cv::Mat1f uncertainty, FloatsOf(reply.uncertainty()));
  return ReportExample{
      .name = outcome.files.record ? fs::path(outcome.files.Name()).filename()
                                   : outcome.files.image.lexically_proximate(flags.dataset),
      .caption = absl::StrFormat("AbsRel %.3f, RMSE %.2f m, correlation %.3f. The scale is %s: %s.",
                                 outcome.scores.abs_rel, outcome.scores.rmse, outcome.scores.corr,
                                 ScaleName(reply), reply.scale_explanation()),
      .size = pair.frame.image.size(),
      .photograph = pair.frame.image.pixels,
      .truth_m = pair.depth_m,
      .estimate_m = estimate_m.clone(),
      .uncertainty = uncertainty.clone(),
      .neighbours =
          model ? Retrieve(*model->parameters, pair.frame) : std::vector<RetrievedView>()};
}

}  // namespace

absl::Status CheckReportPath(const Context& context, const EvalFlags& flags,
                             const Dataset& dataset) {
  Outputs& outputs = context.outputs;
  if (std::error_code absent; fs::exists(flags.report, absent)) {
    for (const PairFiles& pair : dataset.pairs) {
      outputs.Protect(pair.image);
      outputs.Protect(pair.depth);
    }
    // A data set's lists and camera files are inputs too, but a report may be kept among them.
    for (const fs::path& file : ListFiles(dataset.folder).files) {
      if (!Extension(file).starts_with(".htm") && !outputs.OriginOf(file)) outputs.Protect(file);
    }
  }
  return About("--report", outputs.Check(flags.report));
}

absl::Status WriteReport(const Context& context, const EvalFlags& flags,
                         const Evaluation& evaluation) {
  const v1::EstimateDepthResponse& first = evaluation.outcomes.front().reply;
  const Plan& plan = PlanOf(kApiMethods.FromProto(first.method()).value_or(Method::kFast));
  std::string label(Name(first.method()));
  if (plan.backbone) absl::StrAppend(&label, ", ", Name(context.request.quality()), " quality");
  Report report{.title = absl::StrCat("Fathom model ", first.model_version(), " on ",
                                      DatasetName(flags.dataset)),
                .scores = {{label, ToJson(evaluation.mean)},
                           {"mean depth of the training set", ToJson(evaluation.baseline)}},
                .remarks = evaluation.remarks};
  if (flags.eigen_crop) report.remarks.emplace_back("Scores are within the Eigen crop");
  if (plan.retrieval == Retrieval::kGistAlone)
    report.remarks.emplace_back(
        "Retrieved images are those of the full search; `stack` adapts to the 50 nearest by GIST");
  std::optional<Model> model;
  if (context.models.empty()) {
    report.remarks.emplace_back(
        "A server never returns training images; use --models to see the retrieved ones");
  } else {
    ASSIGN_OR_RETURN(model, LoadVersion(context.models, first.model_version()));
  }

  std::vector<Outcome> ranked = evaluation.outcomes;
  std::ranges::sort(ranked, {}, [](const Outcome& outcome) { return outcome.scores.abs_rel; });
  const int count = ranked.size();
  const int shown = std::clamp(count / 3, 1, kExamplesOfEachRank);
  for (const auto& [rank, start] :
       {std::pair("Best", 0), {"Median", (count - shown) / 2}, {"Worst", count - shown}}) {
    for (int i = start; i < start + shown; ++i) {
      ASSIGN_OR_RETURN(report.examples.emplace_back(),
                       MakeExample(context, flags, ranked[i], model));
      report.examples.back().rank = rank;
    }
  }
  ASSIGN_OR_RETURN(const std::string page, RenderReport(report));
  RETURN_IF_ERROR(CreateFolders(fs::absolute(flags.report).parent_path()));
  return context.outputs.Write(flags.report, page);
}

}  // namespace fathom
