// Says whether an estimate's metric scale can be trusted, and why.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fathom {

enum class Verdict : uint8_t {
  kKnownPlace,
  kLensCorrected,
  kSameCamera,
  kUnfamiliarScene,
  kUnknownLens,
  kDistantLens,
  kTooFewScenes,
  kShapeOnly,
};

struct VerdictText {
  bool metric;
  std::string_view name;
  std::string_view reason;
};

inline constexpr auto kVerdicts = std::to_array<VerdictText>({
    {true, "known_place", "it shows a place that the model has seen"},
    {true, "lens_corrected", "the scene is familiar, and depth is corrected for the lens"},
    {true, "same_camera", "the scene is familiar, and the camera is said to be that of training"},
    {false, "unfamiliar_scene", "the scene is unlike those that the model learned from"},
    {false, "unknown_lens",
     "the lens is not known for both the image and the model; give --fov, or --same-camera for a "
     "whole frame from the camera of training"},
    {false, "distant_lens", "the lens is over twice as long or as wide as the training images'"},
    {false, "too_few_scenes",
     "the place is new, and the model learned from too few scenes to know its error there"},
    {false, "shape_only", "the backbone gives only a shape; fathom-train adds metres to it"},
});

constexpr const VerdictText& TextOf(Verdict verdict) {
  return kVerdicts[static_cast<int>(verdict)];
}

}  // namespace fathom
