// The one list of what a model holds, for writing and for reading.
#pragma once

#include <absl/strings/str_cat.h>

#include "engine/model/model.h"

namespace fathom {

// Records are stored as they lie in memory. A change to these sizes is a change of format.
static_assert(sizeof(Signature) == 660 && sizeof(Entry) == 740 && sizeof(Lens) == 12);
static_assert(sizeof(CoarseDepth) == 2404 && sizeof(StoredView) == 52504);
static_assert(sizeof(Adaptation) == 2380);

void VisitBackbone(auto& weights, auto& sections) {
  sections.Visit("backbone.source", weights.source_sha256);
  sections.Visit("backbone.embedding", weights.embedding);
  sections.Visit("backbone.class_token", weights.class_token);
  sections.Visit("backbone.positions", weights.positions);
  sections.VisitEach("backbone.blocks", weights.blocks, [&](const std::string& name, auto& block) {
    for (int i = 0; i < kBlockLayers; ++i) {
      sections.Visit(absl::StrCat(name, ".weights", i), block[i].weights);
      sections.Visit(absl::StrCat(name, ".scales", i), block[i].scales);
      sections.Visit(absl::StrCat(name, ".bias", i), block[i].bias);
    }
  });
}

void VisitDatabase(auto& model, auto& sections) {
  for (int i = 0; i < kDescriptorCount; ++i) {
    sections.Visit(absl::StrCat(DescriptorName(i), ".mean"), model.embedding[i].mean);
    sections.Visit(absl::StrCat(DescriptorName(i), ".basis"), model.embedding[i].basis);
  }
  sections.Visit("entries", model.index.entries);
  sections.Visit("scenes", model.index.scene_of_pair);
  sections.Visit("search_weights", model.index.weights);
  sections.Visit("centroids", model.index.centroids);
  sections.Visit("cluster_starts", model.index.cluster_starts);
  sections.Visit("cluster_members", model.index.members);
  sections.Visit("revisit_margin", model.index.revisit_margin);
  sections.Visit("lenses", model.lenses);
  sections.Visit("coarse_depths", model.coarse_depths);
  sections.Visit("views", model.views);
  sections.Visit("log_depth_range", model.log_depth_range);
  sections.Visit("mean_depths", model.mean_depths);
}

void VisitLearned(auto& model, auto& sections) {
  const auto visit_network = [&](std::string_view name, auto& network) {
    for (int i = 0; i < network.layers.size(); ++i) {
      sections.Visit(absl::StrCat(name, ".weights", i), network.layers[i].weights);
      sections.Visit(absl::StrCat(name, ".bias", i), network.layers[i].bias);
    }
  };
  const auto visit_population = [&](const std::string& name, auto& population) {
    sections.Visit(name + ".mean", population.mean);
    sections.Visit(name + ".whitening", population.whitening);
    sections.Visit(name + ".limit", population.limit);
  };
  for (int i = 0; i < kCueCount; ++i) visit_network(kCues[i].name, model.stack.cue_networks[i]);
  visit_network("stack", model.stack.paper_combiner);
  sections.Visit("adaptations", model.stack.adaptations);
  sections.Visit("regression", model.stack.regression);
  visit_network("fast", model.stack.fast_combiner);
  sections.VisitEach("populations", model.populations, visit_population);

  sections.VisitEach("decoders", model.pretrained.decoders, visit_network);
  sections.Visit("accurate.retrieval", model.pretrained.retrieval);
  sections.Visit("accurate.boldness", model.pretrained.boldness);
  visit_network("accurate", model.stack.accurate_combiner);
  sections.VisitEach("accurate.populations", model.pretrained.populations, visit_population);

  for (int i = 0; i < kMethodNames.size(); ++i) {
    auto& calibration = model.calibrations[i];
    sections.Visit(absl::StrCat(kMethodNames[i], ".zoom_response"), calibration.zoom_response);
    visit_network(absl::StrCat(kMethodNames[i], ".trust"), calibration.trust);
    visit_network(absl::StrCat(kMethodNames[i], ".uncertainty"), calibration.uncertainty.network);
    sections.Visit(absl::StrCat(kMethodNames[i], ".factors"), calibration.uncertainty.factors);
  }
}

// `backbone` stands for the model's own, and is empty if it has none.
void VisitModel(auto& model, auto& backbone, auto& sections) {
  VisitDatabase(model, sections);
  VisitLearned(model, sections);
  VisitBackbone(backbone, sections);
}

}  // namespace fathom
