#include "common/output_formats.h"

#include <algorithm>
#include <array>

#include "engine/io/formats/encode.h"
#include "engine/io/formats/exr.h"
#include "engine/io/formats/mark.h"
#include "engine/io/formats/npy.h"
#include "engine/io/formats/ply.h"
#include "engine/io/formats/preview.h"
#include "engine/simd/resize.h"
#include "engine/stages/rectify/crop.h"
#include "proto/cameras.h"
#include "proto/views.h"

namespace fathom {
namespace {

using Encoded = absl::StatusOr<EncodedFile>;

Encoded AsNpy(const v1::Map& map) {
  ASSIGN_OR_RETURN(const cv::Mat1f values, FloatsOf(map));
  return EncodedFile{NpyHeader(values.size()), map.data()};
}

Encoded AsPreview(const Result& result) {
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(result.reply.depth()));
  return EncodedFile{
      MarkPng(EncodePreview(depth_m, result.range ? *result.range : RangeOf(depth_m)))};
}

Encoded AsPng16(const Result& result) {
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(result.reply.depth()));
  const double units = result.png16_units_per_metre;
  ASSIGN_OR_RETURN(std::string png, EncodePng16(depth_m, units > 0 ? units : kMillimetresPerMetre));
  return EncodedFile{MarkPng(std::move(png))};
}

template <int Bits>
Encoded AsGrey(const Result& result) {
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(result.reply.depth()));
  return EncodedFile{
      MarkPng(EncodeGrey(depth_m, result.range ? *result.range : FullRangeOf(depth_m), Bits))};
}

Encoded AsExr(const Result& result) {
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(result.reply.depth()));
  return EncodedFile{EncodeExr(depth_m)};
}

// Letterbox bars are not part of the scene, so they give no points.
Encoded AsPly(const Result& result) {
  const v1::EstimateDepthResponse& reply = result.reply;
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(reply.depth()));
  ASSIGN_OR_RETURN(const Camera camera, result.camera());
  ASSIGN_OR_RETURN(Image image, result.image());
  const cv::Rect whole({}, depth_m.size());
  if (image.pixels.size() != whole.size()) image.pixels = ResizeImage(image.pixels, whole.size());
  const v1::Window& content = reply.content();
  const cv::Rect inside({content.x(), content.y(), content.width(), content.height()});
  const cv::Rect window =
      inside.empty() ? whole : ScaleRect(inside, image.size(), whole.size()) & whole;
  return EncodedFile{EncodePly(depth_m(window), image.pixels(window), camera.Cropped(window),
                               reply.scale() == v1::SCALE_METRIC)};
}

Encoded AsChanged(const Result& result) {
  ASSIGN_OR_RETURN(const cv::Mat1b mask, MaskOf(result.reply.changed()));
  ASSIGN_OR_RETURN(std::string png, EncodeImage(".png", mask));
  return EncodedFile{MarkPng(std::move(png))};
}

constexpr std::string_view kBinary = "application/octet-stream";
constexpr std::string_view kPng = "image/png";

constexpr auto kFormats = std::to_array<OutputFormat>({
    {"npy", ".npy", kBinary, 0, [](const Result& result) { return AsNpy(result.reply.depth()); }},
    {"preview", ".preview.png", kPng, 3, AsPreview},
    {"png16", ".png", kPng, 6, AsPng16},
    {"exr", ".exr", "image/x-exr", 5, AsExr},
    {"ply", ".ply", kBinary, 32, AsPly},
    {"grey8", ".grey8.png", kPng, 3, AsGrey<8>},
    {"grey16", ".grey16.png", kPng, 6, AsGrey<16>},
    {kChangedFormat, ".changed.png", kPng, 1, AsChanged},
    {kUncertaintyFormat, ".uncertainty.npy", kBinary, 0,
     [](const Result& result) { return AsNpy(result.reply.uncertainty()); }},
});

}  // namespace

absl::StatusOr<Camera> Result::camera() const {
  GivenCamera given;
  if (reply.has_camera()) {
    ASSIGN_OR_RETURN(given.calibration, FromProto(reply.camera()));
  }
  return given.Or({{reply.depth().width(), reply.depth().height()}});
}

std::span<const OutputFormat> OutputFormats() { return kFormats; }

std::vector<std::string_view> OutputFormatNames() {
  std::vector<std::string_view> names(kFormats.size());
  std::ranges::transform(kFormats, names.begin(), &OutputFormat::name);
  return names;
}

const OutputFormat& OutputFormatNamed(std::string_view name) {
  return *std::ranges::find(kFormats, name, &OutputFormat::name);
}

}  // namespace fathom
