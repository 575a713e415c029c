#include "engine/model/validate.h"

#include <algorithm>
#include <span>

namespace fathom {
namespace {

bool AllBelow(std::span<const int32_t> values, int64_t limit) {
  return std::ranges::all_of(values, [&](int32_t value) { return value >= 0 && value < limit; });
}

bool ProjectionFits(const Projection& projection, int length) {
  return projection.mean.size() == length && projection.basis.rows() == length &&
         projection.basis.cols() == kComponents && projection.mean.allFinite() &&
         projection.basis.allFinite();
}

bool EmbeddingFits(const Embedding& embedding) {
  const Description example = Describe(cv::Mat1b(kFrameGrid.size(), 0));
  return std::ranges::equal(embedding, example, [](const Projection& p, const RowVector& values) {
    return values.size() == 0 || ProjectionFits(p, values.size());
  });
}

bool ParametersFit(const TransferParameters& parameters) {
  return parameters.k >= 1 && parameters.k <= 1000 &&
         std::ranges::all_of(parameters.weights,
                             [](float weight) { return weight >= 0 && weight <= 1; });
}

bool GaussiansFit(const std::vector<FeatureGaussian>& gaussians, int length) {
  return std::ranges::all_of(gaussians, [&](const FeatureGaussian& gaussian) {
    return gaussian.mean.size() == length && gaussian.whitening.rows() == length;
  });
}

bool DecodersFit(const Pretrained& pretrained, int inputs) {
  const auto is_plain = [&](const Decoder& decoder) { return decoder.Has(PlainDecoder(inputs)); };
  if (!pretrained.plain_decoders.empty()) {
    return std::ranges::all_of(pretrained.plain_decoders, is_plain) &&
           pretrained.edge_strength >= 0 && pretrained.edge_strength <= 1;
  }
  return pretrained.decoder.Has(MatteDecoder(inputs)) &&
         (pretrained.general.empty() || pretrained.general.Has(MatteDecoder(inputs)));
}

bool PretrainedFits(const ModelParameters& model) {
  const Pretrained& pretrained = model.pretrained;
  if (pretrained.backbone == nullptr) return true;
  const int width = pretrained.backbone->width();
  const auto level_fits = [&](Quality quality) {
    const QualityLevel& level = pretrained.LevelOf(quality);
    return level.max_tokens >= kMinTokens && level.max_tokens <= kMaxTokens &&
           GaussiansFit(level.gaussians, width) && GaussiansFit(level.general_gaussians, width);
  };
  const Network& combiner = model.stack.accurate_combiner;
  return !model.stack.empty() && (combiner.empty() || combiner.Accepts(kAccurateInputs)) &&
         ProjectionFits(model.embedding[kBackboneDescriptor], width) &&
         ParametersFit(pretrained.retrieval) && std::ranges::all_of(kQualities, level_fits) &&
         DecodersFit(pretrained, kTaps * width);
}

bool EntriesFit(const Index& index) {
  return std::ranges::all_of(index.entries, ParametersFit, &Entry::parameters);
}

bool ClustersFit(const Index& index) {
  return !index.centroids.empty() && index.cluster_starts.size() == index.centroids.size() + 1 &&
         index.cluster_starts.front() == 0 && std::ranges::is_sorted(index.cluster_starts) &&
         index.cluster_starts.back() == index.members.size() &&
         index.members.size() == index.entries.size() &&
         AllBelow(index.members, index.entries.size());
}

bool CameraFits(const Camera& camera) {
  return !camera.size.empty() && camera.focal_length >= 0 &&
         std::isfinite(cv::norm(camera.principal_point));
}

bool ViewFits(const ViewHead& view) {
  return view.keypoint_count >= 0 && view.keypoint_count <= StoredView::kMaxKeypoints &&
         CameraFits(view.camera);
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

absl::Status Validate(const ModelParameters& model, std::span<const ViewHead> views) {
  const auto invalid = [](std::string_view part) {
    return absl::DataLossError(absl::StrCat("the model has inconsistent ", part));
  };
  const size_t pairs = model.cameras.size();
  if (pairs == 0 || (!model.views.empty() && model.views.size() != pairs) ||
      model.coarse_depths.size() != pairs || model.index.entries.size() != EntryOf(pairs) ||
      model.index.scene_of_pair.size() != pairs || !AllBelow(model.index.scene_of_pair, pairs)) {
    return invalid("pairs");
  }
  if (!EmbeddingFits(model.embedding)) return invalid("projections");
  if (!EntriesFit(model.index)) return invalid("entries");
  if (!ClustersFit(model.index)) return invalid("clusters");
  if (!std::ranges::all_of(views, ViewFits)) return invalid("views");
  if (!std::ranges::all_of(model.cameras, CameraFits)) return invalid("cameras");
  if (!StackFits(model.stack, pairs)) return invalid("networks");
  if (!std::ranges::all_of(model.calibrations, CalibrationFits)) return invalid("calibrations");
  if (!GaussiansFit(model.gaussians, kStatistics)) return invalid("feature Gaussians");
  if (!PretrainedFits(model)) return invalid("decoders");
  if (model.mean_depths.cols() != kCoarseGrid.cells()) return invalid("mean depths");
  return absl::OkStatus();
}

}  // namespace fathom
