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
  kMeasuredDepth,
  kKnownLength,
  kCameraHeight,
  kEvidenceDisagrees,
  kNoGround,
  kTooLittleEvidence,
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
    {true, "measured_depth", "it is fitted to measured distances"},
    {true, "known_length", "it is scaled to a known length"},
    {true, "camera_height", "the ground is scaled to the camera's height"},
    {false, "evidence_disagrees",
     "the measurements do not fit the picture; they may be in the wrong unit, or of another "
     "picture"},
    {false, "no_ground", "no ground is in view, so the camera's height gives no scale"},
    {false, "too_little_evidence", "too few of the measurements could be used to give a scale"},
});

constexpr const VerdictText& TextOf(Verdict verdict) {
  return kVerdicts[static_cast<int>(verdict)];
}

}  // namespace fathom
