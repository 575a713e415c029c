#include "server/core/request.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "engine/io/image/header.h"
#include "engine/io/image/raw.h"
#include "proto/cameras.h"
#include "server/core/reply.h"

namespace fathom {
namespace {

// Proto3 passes on numbers that it has no name for.
template <class Enum>
absl::Status Known(std::string_view field, Enum value) {
  const google::protobuf::EnumDescriptor& known = *google::protobuf::GetEnumDescriptor<Enum>();
  if (known.FindValueByNumber(value) != nullptr) return absl::OkStatus();
  std::string message = absl::StrCat("no ", field, " has the number ", value, "; the values are ");
  for (int i = 0; i < known.value_count(); ++i)
    absl::StrAppend(&message, i == 0 ? "" : ", ", known.value(i)->name());
  return absl::InvalidArgumentError(message);
}

}  // namespace

absl::StatusOr<EstimateOptions> ReadOptions(const v1::EstimateDepthRequest& request,
                                            EstimateOptions options) {
  RETURN_IF_ERROR(Known("method", request.method()));
  RETURN_IF_ERROR(Known("quality", request.quality()));
  RETURN_IF_ERROR(Known("encoding", request.encoding()));
  if (request.encoding() == v1::ENCODING_MASK)
    return absl::InvalidArgumentError(
        "ENCODING_MASK is not for depth; set changed to get the mask");
  if (!std::isfinite(request.png16_units_per_metre()) || request.png16_units_per_metre() < 0) {
    return absl::InvalidArgumentError("png16_units_per_metre must be positive, or 0 for 1000");
  }
  if (request.has_stereo()) {
    RETURN_IF_ERROR(ReadStereo(request.stereo()).status());
    if (request.uncertainty() || request.changed() ||
        request.encoding() != v1::ENCODING_UNSPECIFIED) {
      return absl::InvalidArgumentError(
          "a stereo reply has no maps, so neither uncertainty, changed nor encoding may be set");
    }
  }
  options.uncertainty = request.uncertainty();
  options.same_camera = request.same_camera();
  if (request.full_size()) options.outline_pixels = kMaxOutlinePixels;
  RETURN_IF_ERROR(Known("lens model", request.camera().lens_model()));
  ASSIGN_OR_RETURN(const GivenCamera camera, ReadCamera(request));
  if (!camera.empty()) {
    options.fov_degrees = camera.fov_degrees;
    options.calibration = camera.calibration;
  }
  options.method = kApiMethods.FromProto(request.method());
  options.quality = kApiQualities.FromProto(request.quality()).value_or(options.quality);
  return options;
}

absl::StatusOr<EstimateOptions> ReadStillOptions(const v1::EstimateDepthRequest& request,
                                                 EstimateOptions options) {
  // A stereo photograph shows every error in its outlines, and is only one image to wait for.
  if (request.has_stereo()) options.quality = Quality::kHigh;
  return ReadOptions(request, std::move(options));
}

absl::StatusOr<StereoOptions> ReadStereo(const v1::Stereo& stereo) {
  RETURN_IF_ERROR(Known("layout", stereo.layout()));
  RETURN_IF_ERROR(Known("picture encoding", stereo.encoding()));
  const StereoOptions options = ReadStereoOptions(stereo);
  RETURN_IF_ERROR(options.Check());
  return options;
}

absl::StatusOr<StreamOptions> ReadSettings(const v1::StreamSettings& settings) {
  if (!SentPicture(settings.each_frame()).absent()) {
    return absl::InvalidArgumentError("each_frame holds an image; send it beside the settings");
  }
  // The settings last as long as the stream, outside any memory budget, so they must be small.
  constexpr int kMaxPointsForEachFrame = 1000;
  const v1::Evidence& evidence = settings.each_frame().evidence();
  if (evidence.has_hint() || evidence.points_size() > kMaxPointsForEachFrame) {
    return absl::InvalidArgumentError(
        absl::StrCat("each_frame holds a hint, or over ", kMaxPointsForEachFrame,
                     " points; send those in the evidence of a frame"));
  }
  if (settings.each_frame().stereo().has_depth())
    return absl::InvalidArgumentError("a stream can't have a depth map of its own");
  StreamOptions options{.steady = !settings.unsteady()};
  if (settings.key_interval() != 0) options.key_interval = settings.key_interval();
  if (settings.pixel_aspect() != 0) options.pixel_aspect = settings.pixel_aspect();
  RETURN_IF_ERROR(options.Check());
  return options;
}

absl::StatusOr<int64_t> BytesNeeded(SentPicture picture, const v1::EstimateDepthRequest& request,
                                    int64_t max_pixels, int extra_per_pixel) {
  constexpr int64_t kPerPixel = 12;       // A decoder's own copy or coefficients, and its result.
  constexpr int64_t kPerReplyPixel = 12;  // The floats, their encoding, and gRPC's copy.
  constexpr int64_t kPerMaskPixel = 6;    // The same for a mask, which is a byte.
  const absl::StatusOr<Header> header = picture.pixels != nullptr
                                            ? Header{"raw", std::max(picture.pixels->width(), 0),
                                                     std::max(picture.pixels->height(), 0)}
                                            : ReadHeader(picture.file);
  ASSIGN_OR_RETURN(const int64_t evidence_bytes, BytesToUse(picture.evidence, max_pixels));
  int64_t base = picture.bytes() + evidence_bytes;
  if (request.stereo().has_depth()) {
    ASSIGN_OR_RETURN(const int64_t depth_bytes,
                     About("the depth map", BytesToUse(request.stereo().depth(), max_pixels)));
    base += depth_bytes;
  }
  // The AV1 encoder holds several copies of its picture, in 16 bits.
  if (request.stereo().encoding() == v1::PICTURE_ENCODING_AVIF) extra_per_pixel += 60;
  if (!header.ok()) return base;  // Decoding says more of what is wrong.
  RETURN_IF_ERROR(CheckPixelCount(header->width, header->height, max_pixels));
  const int64_t pixels = header->width * header->height;
  const bool two = request.uncertainty() || request.changed() || request.has_stereo();
  const bool whole =
      request.full_size() || request.has_stereo() || EncodingOf(request) != v1::ENCODING_FLOAT32;
  const int64_t reply_pixels =
      whole ? pixels * (1 + two) : std::min<int64_t>(pixels, kReplyBudgetBytes / 4);
  return base + kPerPixel * pixels + (kPerReplyPixel + extra_per_pixel) * reply_pixels +
         (whole && request.changed() ? kPerMaskPixel * pixels : 0);
}

absl::StatusOr<Image> ReadPicture(SentPicture picture, const v1::EstimateDepthRequest& request,
                                  DecodeOptions options, const ImageDecoder& decode) {
  if (request.has_stereo()) options.enough = {};
  if (picture.pixels == nullptr) return decode(picture.file, options);
  if (!picture.file.empty())
    return absl::InvalidArgumentError("both image and pixels are set; send one");
  const v1::Pixels& raw = *picture.pixels;
  RETURN_IF_ERROR(Known("pixel format", raw.format()));
  return ImageOf(
      {picture.pixel_data, raw.width(), raw.height(),
       kApiPixelFormats.FromProto(raw.format()).value_or(PixelFormat::kRgb), raw.row_bytes()},
      options.max_pixels);
}

}  // namespace fathom
