#include "engine/model/validate.h"

#include <algorithm>
#include <span>

namespace fathom {
namespace {

bool AllBelow(std::span<const int32_t> values, int64_t limit) {
  return std::ranges::all_of(values, [&](int32_t value) { return value >= 0 && value < limit; });
}

bool EmbeddingFits(const Embedding& embedding) {
  const Description example = Describe(cv::Mat1b(kFrameGrid.size(), 0));
  return std::ranges::equal(embedding, example, [](const Projection& p, const RowVector& values) {
    return p.mean.size() == values.size() && p.basis.rows() == values.size() &&
           p.basis.cols() == kComponents && p.mean.allFinite() && p.basis.allFinite();
  });
}

bool EntriesFit(const Index& index) {
  return std::ranges::all_of(index.entries, [&](const Entry& entry) {
    return entry.link_count >= 0 && entry.link_count <= kLinksPerEntry &&
           AllBelow(entry.links, index.entries.size()) && entry.parameters.k >= 1 &&
           entry.parameters.k <= 1000;
  });
}

bool ClustersFit(const Index& index) {
  return !index.centroids.empty() && index.cluster_starts.size() == index.centroids.size() + 1 &&
         index.cluster_starts.front() == 0 && std::ranges::is_sorted(index.cluster_starts) &&
         index.cluster_starts.back() == index.members.size() &&
         index.members.size() == index.entries.size() &&
         AllBelow(index.members, index.entries.size());
}

bool ViewFits(const StoredView& view) {
  return view.landmark_count >= 0 && view.landmark_count <= StoredView::kMaxKeypoints &&
         view.lens.width > 0 && view.lens.height > 0 && view.lens.focal_length >= 0;
}

bool StackFits(const Stack& stack, size_t pairs) {
  if (stack.empty()) return true;
  const auto cue_fits = [](const Network& network, const Cue& cue) {
    return network.Accepts(cue.length + kPositions);
  };
  return std::ranges::equal(stack.cue_networks, kCues, cue_fits) &&
         stack.paper_combiner.Accepts(kPaperInputs) &&
         stack.paper_combiner.layers[1].bias.size() == kAdaptedWidth &&
         stack.adaptations.size() == pairs && stack.regression.rows() == kRegressionInputs &&
         stack.regression.cols() == kPatchGrid.cells() && stack.fast_combiner.Accepts(kFastInputs);
}

bool CalibrationFits(const Calibration& calibration) {
  const UncertaintyModel& uncertainty = calibration.uncertainty;
  return (calibration.trust.empty() || calibration.trust.Accepts(kTrustInputs)) &&
         (uncertainty.factors == std::array{0.0f, 0.0f} ||
          uncertainty.network.Accepts(kUncertaintyInputs));
}

}  // namespace

absl::Status Validate(const Model& model) {
  const auto invalid = [](std::string_view part) {
    return absl::DataLossError(absl::StrCat("the model has inconsistent ", part));
  };
  const size_t pairs = model.views.size();
  if (pairs == 0 || model.coarse_depths.size() != pairs ||
      model.index.entries.size() != EntryOf(pairs) || model.index.scene_of_pair.size() != pairs ||
      !AllBelow(model.index.scene_of_pair, pairs)) {
    return invalid("pairs");
  }
  if (!EmbeddingFits(model.embedding)) return invalid("projections");
  if (!EntriesFit(model.index)) return invalid("entries");
  if (!ClustersFit(model.index)) return invalid("clusters");
  if (!std::ranges::all_of(model.views, ViewFits)) return invalid("views");
  if (!StackFits(model.stack, pairs)) return invalid("networks");
  if (!std::ranges::all_of(model.calibrations, CalibrationFits)) return invalid("calibrations");
  if (model.mean_depths.cols() != kCoarseGrid.cells()) return invalid("mean depths");
  return absl::OkStatus();
}

}  // namespace fathom
