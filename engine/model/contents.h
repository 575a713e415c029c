// The one list of what a model holds, for writing and for reading.
#pragma once

#include <absl/strings/str_cat.h>

#include "engine/model/model.h"

namespace fathom {

// Records are stored as they lie in memory. A change to these sizes is a change of format.
static_assert(sizeof(Signature) == 660 && sizeof(Entry) == 688 && sizeof(Lens) == 12);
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

void VisitEmbedding(auto& embedding, auto& sections) {
  for (int i = 0; i < kDescriptorCount; ++i) {
    sections.Visit(absl::StrCat(DescriptorName(i), ".mean"), embedding[i].mean);
    sections.Visit(absl::StrCat(DescriptorName(i), ".basis"), embedding[i].basis);
  }
}

void VisitNetwork(std::string_view name, auto& network, auto& sections) {
  for (int i = 0; i < network.layers.size(); ++i) {
    sections.Visit(absl::StrCat(name, ".weights", i), network.layers[i].weights);
    sections.Visit(absl::StrCat(name, ".bias", i), network.layers[i].bias);
  }
}

// All but the combiner of `accurate`.
void VisitStack(auto& stack, auto& sections) {
  for (int i = 0; i < kCueCount; ++i) VisitNetwork(kCues[i].name, stack.cue_networks[i], sections);
  VisitNetwork("stack", stack.paper_combiner, sections);
  sections.Visit("adaptations", stack.adaptations);
  sections.Visit("regression", stack.regression);
  VisitNetwork("fast", stack.fast_combiner, sections);
}

void VisitPopulations(std::string_view list, auto& populations, auto& sections) {
  sections.VisitEach(list, populations, [&](const std::string& name, auto& population) {
    sections.Visit(name + ".mean", population.mean);
    sections.Visit(name + ".whitening", population.whitening);
    sections.Visit(name + ".limit", population.limit);
  });
}

void VisitDecoders(auto& decoders, auto& sections) {
  sections.VisitEach("decoders", decoders, [&](const std::string& name, auto& decoder) {
    VisitNetwork(name, decoder, sections);
  });
}

void VisitDatabase(auto& model, auto& sections) {
  VisitEmbedding(model.embedding, sections);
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
  VisitStack(model.stack, sections);
  VisitPopulations("populations", model.populations, sections);
  VisitDecoders(model.pretrained.decoders, sections);
  sections.Visit("accurate.retrieval", model.pretrained.retrieval);
  sections.Visit("accurate.boldness", model.pretrained.boldness);
  VisitNetwork("accurate", model.stack.accurate_combiner, sections);
  VisitPopulations("accurate.populations", model.pretrained.populations, sections);
  for (int i = 0; i < kMethodNames.size(); ++i) {
    auto& calibration = model.calibrations[i];
    sections.Visit(absl::StrCat(kMethodNames[i], ".zoom_response"), calibration.zoom_response);
    VisitNetwork(absl::StrCat(kMethodNames[i], ".trust"), calibration.trust, sections);
    VisitNetwork(absl::StrCat(kMethodNames[i], ".uncertainty"), calibration.uncertainty.network,
                 sections);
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
