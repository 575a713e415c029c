// Maps the engine's enums to the API's and back, for both the server and the command line.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "engine/base/distortion.h"
#include "engine/io/image/raw.h"
#include "engine/model/method.h"
#include "engine/stages/judge/verdict.h"
#include "engine/stereo/stereo.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

template <class Engine, class Api, size_t Size>
struct EnumTable {
  Api ToProto(Engine value) const {
    return std::ranges::find(rows, value, &std::pair<Engine, Api>::first)->second;
  }

  // Returns nothing for an unspecified value, and for one that this release does not know.
  std::optional<Engine> FromProto(Api value) const {
    const auto row = std::ranges::find(rows, value, &std::pair<Engine, Api>::second);
    return row == rows.end() ? std::nullopt : std::optional(row->first);
  }

  std::array<std::pair<Engine, Api>, Size> rows;
};

inline constexpr EnumTable<Method, v1::Method, kMethodNames.size()> kApiMethods{{{
    {Method::kTransfer, v1::METHOD_TRANSFER},
    {Method::kStack, v1::METHOD_STACK},
    {Method::kFast, v1::METHOD_FAST},
    {Method::kAccurate, v1::METHOD_ACCURATE},
}}};

inline constexpr EnumTable<Quality, v1::Quality, kQualityNames.size()> kApiQualities{{{
    {Quality::kLow, v1::QUALITY_LOW},
    {Quality::kMedium, v1::QUALITY_MEDIUM},
    {Quality::kHigh, v1::QUALITY_HIGH},
}}};

inline constexpr EnumTable<Verdict, v1::ScaleReason, kVerdicts.size()> kApiVerdicts{{{
    {Verdict::kKnownPlace, v1::SCALE_REASON_KNOWN_PLACE},
    {Verdict::kLensCorrected, v1::SCALE_REASON_LENS_CORRECTED},
    {Verdict::kSameCamera, v1::SCALE_REASON_SAME_CAMERA},
    {Verdict::kUnfamiliarScene, v1::SCALE_REASON_UNFAMILIAR_SCENE},
    {Verdict::kUnknownLens, v1::SCALE_REASON_UNKNOWN_LENS},
    {Verdict::kDistantLens, v1::SCALE_REASON_DISTANT_LENS},
    {Verdict::kTooFewScenes, v1::SCALE_REASON_TOO_FEW_SCENES},
    {Verdict::kShapeOnly, v1::SCALE_REASON_SHAPE_ONLY},
    {Verdict::kMeasuredDepth, v1::SCALE_REASON_MEASURED_DEPTH},
    {Verdict::kKnownLength, v1::SCALE_REASON_KNOWN_LENGTH},
    {Verdict::kCameraHeight, v1::SCALE_REASON_CAMERA_HEIGHT},
    {Verdict::kEvidenceDisagrees, v1::SCALE_REASON_EVIDENCE_DISAGREES},
    {Verdict::kNoGround, v1::SCALE_REASON_NO_GROUND},
    {Verdict::kTooLittleEvidence, v1::SCALE_REASON_TOO_LITTLE_EVIDENCE},
}}};

inline constexpr EnumTable<LensModel, v1::LensModel, 2> kApiLensModels{{{
    {LensModel::kBrownConrady, v1::LENS_MODEL_BROWN_CONRADY},
    {LensModel::kFisheye, v1::LENS_MODEL_FISHEYE},
}}};

inline constexpr EnumTable<Layout, v1::Layout, kLayoutNames.size()> kApiLayouts{{{
    {Layout::kSbs, v1::LAYOUT_SBS},
    {Layout::kHalfSbs, v1::LAYOUT_HALF_SBS},
    {Layout::kTb, v1::LAYOUT_TB},
    {Layout::kHalfTb, v1::LAYOUT_HALF_TB},
    {Layout::kAnaglyph, v1::LAYOUT_ANAGLYPH},
    {Layout::kRgbd, v1::LAYOUT_RGBD},
}}};

inline constexpr EnumTable<PixelFormat, v1::PixelFormat, 5> kApiPixelFormats{{{
    {PixelFormat::kRgb, v1::PIXEL_FORMAT_RGB},
    {PixelFormat::kBgr, v1::PIXEL_FORMAT_BGR},
    {PixelFormat::kRgba, v1::PIXEL_FORMAT_RGBA},
    {PixelFormat::kBgra, v1::PIXEL_FORMAT_BGRA},
    {PixelFormat::kGrey, v1::PIXEL_FORMAT_GREY},
}}};

// A newer server may run a method that this release has no name for.
// The result has yet to pass StereoOptions::Check().
inline StereoOptions ReadStereoOptions(const v1::Stereo& stereo) {
  StereoOptions options{.layout = kApiLayouts.FromProto(stereo.layout()).value_or(Layout::kSbs)};
  if (stereo.has_strength_percent()) options.strength_percent = stereo.strength_percent();
  if (stereo.has_convergence()) options.convergence = stereo.convergence();
  return options;
}

inline std::string_view Name(v1::Method method) {
  const std::optional<Method> known = kApiMethods.FromProto(method);
  return known ? Name(*known) : "unknown";
}

inline std::string_view Name(v1::Quality quality) {
  return Name(kApiQualities.FromProto(quality).value_or(Quality::kMedium));
}

}  // namespace fathom
