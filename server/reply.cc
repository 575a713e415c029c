#include "server/reply.h"

#include <algorithm>
#include <cmath>

#include "engine/decode/header.h"
#include "engine/formats/encode.h"
#include "engine/simd/interpolate.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

constexpr int64_t kMapBudgetBytes = kStockMessageBytes - 1024;  // The other fields need less.

// The largest size of the same shape with at most `pixels`.
cv::Size Shrink(cv::Size size, double pixels) {
  const double scale = std::min(1.0, std::sqrt(pixels / size.width / size.height));
  const double width = std::clamp(std::floor(size.width * scale), 1.0, pixels);
  const double height = std::clamp(std::floor(size.height * scale), 1.0, pixels);
  return {static_cast<int>(width), static_cast<int>(height)};
}

void SetShape(cv::Size size, v1::Encoding encoding, v1::Map& map) {
  map.set_width(size.width);
  map.set_height(size.height);
  map.set_encoding(encoding);
}

absl::Status FillMap(const cv::Mat1f& values, cv::Size size, v1::Encoding encoding,
                     double png16_units, v1::Map& map) {
  if (encoding == v1::ENCODING_FLOAT32) {
    FillFloats(values, size, map);
    return absl::OkStatus();
  }
  SetShape(size, encoding, map);
  const cv::Mat1f resized = ResizePlane(values, size);
  ASSIGN_OR_RETURN(*map.mutable_data(), encoding == v1::ENCODING_PNG16
                                            ? EncodePng16(resized, png16_units)
                                            : EncodePreview(resized));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int64_t> BytesNeeded(const v1::EstimateDepthRequest& request, int64_t max_pixels) {
  constexpr int64_t kPerPixel = 9;        // A decoder's own copy or coefficients, and its result.
  constexpr int64_t kPerReplyPixel = 12;  // The floats, their encoding, and gRPC's copy.
  const int64_t sent = request.image().size();
  const absl::StatusOr<Header> header = ReadHeader(request.image());
  if (!header.ok()) return sent;  // Decoding says more of what is wrong.
  RETURN_IF_ERROR(CheckPixelCount(header->width, header->height, max_pixels));
  const int64_t pixels = header->width * header->height;
  const bool whole = request.full_size() || request.encoding() > v1::ENCODING_FLOAT32;
  const int64_t reply_pixels =
      whole ? pixels * (1 + request.uncertainty()) : std::min(pixels, kMapBudgetBytes / 4);
  return sent + kPerPixel * pixels + kPerReplyPixel * reply_pixels;
}

void FillFloats(const cv::Mat1f& values, cv::Size size, v1::Map& map) {
  SetShape(size, v1::ENCODING_FLOAT32, map);
  map.mutable_data()->resize(sizeof(float) * size.width * size.height);
  cv::Mat1f in_message = cv::Mat(size, CV_32F, map.mutable_data()->data());
  ResizePlaneInto(values, in_message);
}

absl::StatusOr<EstimateOptions> ReadOptions(const v1::EstimateDepthRequest& request) {
  if (!v1::Method_IsValid(request.method())) {
    return absl::InvalidArgumentError(absl::StrCat("no method has the number ", request.method()));
  }
  if (!v1::Encoding_IsValid(request.encoding())) {
    return absl::InvalidArgumentError(
        absl::StrCat("no encoding has the number ", request.encoding()));
  }
  if (!std::isfinite(request.png16_units_per_metre()) || request.png16_units_per_metre() < 0) {
    return absl::InvalidArgumentError("png16_units_per_metre must be positive, or 0 for 1000");
  }
  EstimateOptions options{.uncertainty = request.uncertainty()};
  if (request.full_size()) options.outline_pixels = kMostOutlinePixels;
  if (request.fov_degrees() != 0) options.fov_degrees = request.fov_degrees();
  if (request.method() != v1::METHOD_UNSPECIFIED) options.method = FromProto(request.method());
  return options;
}

absl::Status FillReply(const Estimate& estimate, const v1::EstimateDepthRequest& request,
                       v1::EstimateDepthResponse& reply) {
  reply.set_image_width(estimate.image_size.width);
  reply.set_image_height(estimate.image_size.height);
  reply.set_method(ToProto(estimate.method));
  reply.set_registered_views(estimate.trace.prior.views);
  reply.set_scale(TextOf(estimate.verdict).metric ? v1::SCALE_METRIC : v1::SCALE_RELATIVE);
  reply.set_scale_reason(static_cast<v1::ScaleReason>(static_cast<int>(estimate.verdict) + 1));
  reply.set_scale_explanation(TextOf(estimate.verdict).reason);

  const v1::Encoding encoding =
      request.encoding() == v1::ENCODING_UNSPECIFIED ? v1::ENCODING_FLOAT32 : request.encoding();
  const double units =
      request.png16_units_per_metre() > 0 ? request.png16_units_per_metre() : kMillimetresPerMetre;
  cv::Size size = estimate.image_size;
  const int float_maps = (encoding == v1::ENCODING_FLOAT32) + request.uncertainty();
  if (!request.full_size() && float_maps > 0)
    size = Shrink(size, kMapBudgetBytes / (4.0 * float_maps));
  // A PNG's length is known only once it is made.
  while (true) {
    RETURN_IF_ERROR(FillMap(estimate.depth_m, size, encoding, units, *reply.mutable_depth()));
    if (request.uncertainty()) FillFloats(estimate.uncertainty, size, *reply.mutable_uncertainty());
    const double excess =
        static_cast<double>(reply.depth().data().size() + reply.uncertainty().data().size()) /
        kMapBudgetBytes;
    if (request.full_size() || excess <= 1) return absl::OkStatus();
    size = Shrink(size, 0.85 * size.area() / excess);
  }
}

}  // namespace fathom
