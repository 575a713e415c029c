// Lists every tensor of a model once, for both TensorWriter and TensorReader. A new field needs one
// line here, and a default value that is right for older models that lack it.
#pragma once

#include <absl/strings/str_cat.h>

#include "engine/io/tensors/tensor.h"
#include "engine/model/backbone_contents.h"
#include "engine/model/parameters.h"

namespace fathom {

template <>
struct TensorTraits<Keypoint> : TensorTraits<std::array<float, 3>> {
  static_assert(sizeof(Keypoint) == sizeof(std::array<float, 3>));
};

// Picks a member of a record, for VisitField().
// NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is a name.
#define FATHOM_FIELD(member) [](auto& record) -> auto& { return record.member; }

void VisitEmbedding(auto& embedding, auto& tensors) {
  for (int i = 0; i < kDescriptorCount; ++i) {
    tensors.Visit(absl::StrCat(DescriptorName(i), ".mean"), embedding[i].mean);
    tensors.Visit(absl::StrCat(DescriptorName(i), ".basis"), embedding[i].basis);
  }
}

// Visits the stack, except for the combiner of `accurate`. Every name begins with `prefix`.
void VisitStack(const std::string& prefix, auto& stack, auto& tensors) {
  for (int i = 0; i < kCueCount; ++i)
    VisitLayers(absl::StrCat(prefix, kCues[i].name), stack.cue_networks[i].layers, tensors);
  VisitLayers(prefix + "stack", stack.paper_combiner.layers, tensors);
  tensors.VisitField(prefix + "adaptations.products", stack.adaptations, &Adaptation::products);
  tensors.Visit(prefix + "regression", stack.regression);
  VisitLayers(prefix + "fast", stack.fast_combiner.layers, tensors);
}

void VisitGaussians(std::string_view list, auto& gaussians, auto& tensors) {
  tensors.VisitEach(list, gaussians, [&](const std::string& name, auto& gaussian) {
    tensors.Visit(name + ".mean", gaussian.mean);
    tensors.Visit(name + ".whitening", gaussian.whitening);
    tensors.Visit(name + ".limit", gaussian.limit);
  });
}

void VisitDecoders(auto& decoders, auto& tensors) {
  tensors.VisitEach("decoders", decoders, [&](const std::string& name, auto& decoder) {
    VisitLayers(name, decoder.layers, tensors);
  });
}

void VisitLevels(auto& levels, auto& tensors) {
  for (int i = 0; i < levels.size(); ++i) {
    const std::string_view name =
        kCalibrationNames[CalibrationIndex(Method::kAccurate, static_cast<Quality>(i))];
    tensors.Visit(absl::StrCat(name, ".max_tokens"), levels[i].max_tokens);
    VisitGaussians(absl::StrCat(name, ".populations"), levels[i].gaussians, tensors);
    VisitGaussians(absl::StrCat(name, ".general_populations"), levels[i].general_gaussians,
                   tensors);
  }
}

void VisitCalibrations(auto& calibrations, auto& tensors) {
  for (int i = 0; i < calibrations.size(); ++i) {
    const std::string name(kCalibrationNames[i]);
    auto& calibration = calibrations[i];
    tensors.Visit(name + ".zoom_response", calibration.zoom_response);
    VisitLayers(name + ".trust", calibration.trust.layers, tensors);
    VisitLayers(name + ".uncertainty", calibration.uncertainty.network.layers, tensors);
    tensors.Visit(name + ".factors", calibration.uncertainty.factors);
  }
}

void VisitIndex(auto& index, auto& tensors) {
  tensors.VisitField("entries.components", index.entries, FATHOM_FIELD(signature.components));
  tensors.VisitField("entries.units", index.entries, FATHOM_FIELD(signature.unit));
  tensors.VisitField("entries.weights", index.entries, FATHOM_FIELD(parameters.weights));
  tensors.VisitField("entries.k", index.entries, FATHOM_FIELD(parameters.k));
  tensors.VisitField("entries.hubness", index.entries, &Entry::hubness);
  tensors.Visit("scenes", index.scene_of_pair);
  tensors.Visit("search_weights", index.weights);
  tensors.VisitField("centroids.components", index.centroids, &Signature::components);
  tensors.VisitField("centroids.units", index.centroids, &Signature::unit);
  tensors.Visit("cluster_starts", index.cluster_starts);
  tensors.Visit("cluster_members", index.members);
  tensors.Visit("revisit_margin", index.revisit_margin);
}

void VisitViewHeads(auto& views, auto& tensors) {
  tensors.VisitField("views.width", views, FATHOM_FIELD(camera.size.width));
  tensors.VisitField("views.height", views, FATHOM_FIELD(camera.size.height));
  tensors.VisitField("views.focal_length", views, FATHOM_FIELD(camera.focal_length));
  tensors.VisitField("views.principal_x", views, FATHOM_FIELD(camera.principal_point.x));
  tensors.VisitField("views.principal_y", views, FATHOM_FIELD(camera.principal_point.y));
  tensors.VisitField("views.keypoint_count", views, FATHOM_FIELD(keypoint_count));
}

void VisitViews(auto& views, auto& tensors) {
  VisitViewHeads(views, tensors);
  tensors.VisitField("views.keypoints", views, &StoredView::keypoints);
  tensors.VisitField("views.keypoint_depths", views, &StoredView::keypoint_depths_m);
  tensors.VisitField("views.descriptors", views, &StoredView::descriptors);
  tensors.VisitField("views.grey", views, &StoredView::grey);
  tensors.VisitField("views.depth_nearest", views, FATHOM_FIELD(depth.nearest));
  tensors.VisitField("views.depth_step", views, FATHOM_FIELD(depth.step));
  tensors.VisitField("views.depth_levels", views, FATHOM_FIELD(depth.levels));
}

void VisitDatabase(auto& model, auto& tensors) {
  VisitEmbedding(model.embedding, tensors);
  VisitIndex(model.index, tensors);
  tensors.VisitField("lenses.width", model.cameras, FATHOM_FIELD(size.width));
  tensors.VisitField("lenses.height", model.cameras, FATHOM_FIELD(size.height));
  tensors.VisitField("lenses.focal_length", model.cameras, &Camera::focal_length);
  tensors.VisitField("coarse_depths.mean", model.coarse_depths, &CoarseDepth::mean);
  tensors.VisitField("coarse_depths.levels", model.coarse_depths, &CoarseDepth::levels);
  VisitViews(model.views, tensors);
  tensors.Visit("log_depth_range", model.log_depth_range);
  tensors.Visit("mean_depths", model.mean_depths);
}

void VisitLearned(auto& model, auto& tensors) {
  VisitStack("", model.stack, tensors);
  VisitGaussians("populations", model.gaussians, tensors);
  VisitLayers("decoder", model.pretrained.decoder.layers, tensors);
  VisitLayers("general_decoder", model.pretrained.general.layers, tensors);
  VisitDecoders(model.pretrained.plain_decoders, tensors);
  VisitLevels(model.pretrained.levels, tensors);
  tensors.Visit("accurate.retrieval.weights", model.pretrained.retrieval.weights);
  tensors.Visit("accurate.retrieval.k", model.pretrained.retrieval.k);
  tensors.Visit("accurate.edge_strength", model.pretrained.edge_strength);
  VisitLayers("accurate", model.stack.accurate_combiner.layers, tensors);
  VisitCalibrations(model.calibrations, tensors);
}

// The backbone's weights are passed separately in `backbone`, which is empty if the model has none.
void VisitModel(auto& model, auto& backbone, auto& tensors) {
  VisitDatabase(model, tensors);
  VisitLearned(model, tensors);
  VisitBackbone(backbone, tensors);
}

}  // namespace fathom
