// Lists every tensor of a backbone once, for models and for the cache of prepared weights.
#pragma once

#include <string>
#include <string_view>

#include <absl/strings/str_cat.h>

#include "engine/stages/backbone/weights.h"

namespace fathom {

void VisitLayers(std::string_view name, auto& layers, auto& tensors) {
  for (int i = 0; i < layers.size(); ++i) {
    tensors.Visit(absl::StrCat(name, ".weights", i), layers[i].weights);
    tensors.Visit(absl::StrCat(name, ".bias", i), layers[i].bias);
  }
}

void VisitBackbone(auto& weights, auto& tensors) {
  tensors.Visit("backbone.source", weights.source_sha256);
  tensors.Visit("backbone.adapters", weights.adapters_sha256);
  tensors.Visit("backbone.taps", weights.taps);
  tensors.Visit("backbone.embedding", weights.embedding);
  tensors.Visit("backbone.class_token", weights.class_token);
  tensors.Visit("backbone.positions", weights.positions);
  tensors.VisitEach("backbone.blocks", weights.blocks, [&](const std::string& name, auto& block) {
    for (int i = 0; i < kBlockLayers; ++i) {
      tensors.Visit(absl::StrCat(name, ".weights", i), block[i].weights);
      tensors.Visit(absl::StrCat(name, ".scales", i), block[i].scales);
      tensors.Visit(absl::StrCat(name, ".bias", i), block[i].bias);
      tensors.Visit(absl::StrCat(name, ".floats", i), block[i].floats);
    }
  });
  tensors.VisitEach(
      "backbone.head.levels", weights.head.levels,
      [&](const std::string& name, auto& level) { VisitLayers(name, level, tensors); });
  VisitLayers("backbone.head.output", weights.head.output, tensors);
  tensors.Visit("backbone.head.max_depth", weights.head.max_depth_m);
}

}  // namespace fathom
