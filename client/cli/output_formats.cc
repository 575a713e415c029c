#include "client/cli/output_formats.h"

#include <algorithm>
#include <array>

#include "engine/base/bytes.h"
#include "engine/io/formats/encode.h"
#include "engine/io/formats/exr.h"
#include "engine/io/formats/mark.h"
#include "engine/io/formats/npy.h"
#include "engine/io/formats/ply.h"
#include "engine/io/formats/preview.h"
#include "engine/stages/rectify/crop.h"

namespace fathom {
namespace {

absl::Status SaveNpy(const cv::Mat1f& values, const Draft& file) {
  return file.Write({NpyHeader(values.size()), BytesOf(values[0], values.total())});
}

absl::Status SavePng(absl::StatusOr<std::string> png, const Draft& file) {
  return png.ok() ? file.Write({MarkPng(*std::move(png))}) : png.status();
}

// Letterbox bars are not part of the scene, so they give no points.
absl::Status SavePly(const Result& result, const Draft& file) {
  const cv::Rect whole({}, result.image.pixels.size());
  const cv::Rect window = (result.content & whole).empty() ? whole : result.content & whole;
  const Image picture = Crop(result.image, window);
  return file.Write(
      {EncodePly(result.depth_m(window), picture.pixels, picture.camera, result.metric)});
}

constexpr auto kFormats = std::to_array<OutputFormat>({
    {"npy", ".npy", [](const Result& r, const Draft& file) { return SaveNpy(r.depth_m, file); }},
    {"preview", ".preview.png",
     [](const Result& r, const Draft& file) {
       return SavePng(EncodePreview(r.depth_m, RangeOf(r.depth_m)), file);
     }},
    {"png16", ".png",
     [](const Result& r, const Draft& file) {
       return SavePng(EncodePng16(r.depth_m, r.png16_units_per_metre), file);
     }},
    {"exr", ".exr",
     [](const Result& r, const Draft& file) { return file.Write({EncodeExr(r.depth_m)}); }},
    {"ply", ".ply", SavePly},
    {"changed", ".changed.png",
     [](const Result& r, const Draft& file) {
       return SavePng(EncodeImage(".png", r.changed), file);
     }},
    {kUncertaintyFormat, ".uncertainty.npy",
     [](const Result& r, const Draft& file) { return SaveNpy(r.uncertainty, file); }},
});

}  // namespace

std::span<const OutputFormat> OutputFormats() { return kFormats; }

const OutputFormat& OutputFormatNamed(std::string_view name) {
  return *std::ranges::find(kFormats, name, &OutputFormat::name);
}

}  // namespace fathom
