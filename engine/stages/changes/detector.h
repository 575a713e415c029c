// Tells a changed place from other light, exposure, blur and parallax.
#pragma once

#include <string_view>

#include "engine/base/status.h"
#include "engine/stages/changes/comparison.h"

namespace fathom {

// Two small networks that read a Comparison, and give log odds on kChangeGrid. They know no site,
// so one detector serves every model.
struct ChangeDetector {
  Decoder changed;  // That a surface is not the recorded one.
  Decoder removed;  // That a changed surface lies behind the recorded one.

  void Visit(auto& tensors) {
    for (const auto& [name, decoder] : {std::pair("changed", &changed), {"removed", &removed}}) {
      for (int i = 0; i < decoder->layers.size(); ++i) {
        tensors.Visit(absl::StrCat(name, ".weights", i), decoder->layers[i].weights);
        tensors.Visit(absl::StrCat(name, ".bias", i), decoder->layers[i].bias);
      }
    }
  }
};

absl::StatusOr<ChangeDetector> ParseChangeDetector(std::string_view safetensors);

// The one that tools/change_detector made.
const ChangeDetector& BuiltInChangeDetector();

// Masks on kChangeGrid, which are 255 or 0. Both are empty if nothing has changed.
struct SceneChanges {
  cv::Mat1b added;
  cv::Mat1b removed;

  bool empty() const { return added.empty(); }
};

SceneChanges DetectChanges(const ChangeDetector& detector, const Comparison& comparison);

}  // namespace fathom
