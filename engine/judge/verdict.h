// Whether an estimate's metres can be trusted, and why.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fathom {

enum class Verdict : uint8_t {
  kKnownPlace,
  kLensCorrected,
  kSamePixelSize,
  kUnfamiliarScene,
  kUnknownLens,
  kDistantLens,
};

struct VerdictText {
  bool metric;
  std::string_view name;
  std::string_view reason;
};

inline constexpr auto kVerdicts = std::to_array<VerdictText>({
    {true, "known_place", "it shows a place that the model has seen"},
    {true, "lens_corrected", "the scene is familiar, and depth is corrected for the lens"},
    {true, "same_pixel_size", "the scene is familiar, and the image has the training images' size"},
    {false, "unfamiliar_scene", "the scene is unlike those that the model learned from"},
    {false, "unknown_lens",
     "the camera may differ from the training images', and the field of view (--fov, or EXIF) is "
     "not known for both"},
    {false, "distant_lens", "the lens is over twice as long or as wide as the training images'"},
});

constexpr const VerdictText& TextOf(Verdict verdict) {
  return kVerdicts[static_cast<int>(verdict)];
}

}  // namespace fathom
