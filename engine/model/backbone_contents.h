// Lists every tensor of a backbone once, for models and for the cache of prepared weights.
#pragma once

#include <string>

#include <absl/strings/str_cat.h>

#include "engine/stages/backbone/weights.h"

namespace fathom {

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
    }
  });
}

}  // namespace fathom
