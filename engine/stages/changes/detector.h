// Distinguishes changes in a scene from changes of lighting, exposure, blur and parallax.
#pragma once

#include <string_view>

#include "engine/base/status.h"
#include "engine/stages/changes/comparison.h"

namespace fathom {

// Holds two small networks that read a Comparison and output log odds on kChangeGrid. They are not
// trained on any particular site, so one detector serves every model.
struct ChangeDetector {
  Decoder changed;  // Predicts that a surface differs from the recorded one.
  Decoder removed;  // Predicts that a changed surface lies behind the recorded one.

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

// Returns the embedded detector, which tools/change_detector trained.
const ChangeDetector& BuiltInChangeDetector();

// Holds masks on kChangeGrid, with values 0 or 255. Both are empty if nothing has changed.
struct SceneChanges {
  cv::Mat1b added;
  cv::Mat1b removed;

  bool empty() const { return added.empty(); }
};

SceneChanges DetectChanges(const ChangeDetector& detector, const Comparison& comparison);

}  // namespace fathom
