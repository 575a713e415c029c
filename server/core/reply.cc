#include "server/core/reply.h"

#include <algorithm>
#include <cmath>

#include <absl/functional/function_ref.h>
#include <nlohmann/json.hpp>

#include "engine/base/huge_pages.h"
#include "engine/io/formats/encode.h"
#include "engine/io/formats/preview.h"
#include "engine/simd/interpolate.h"
#include "proto/cameras.h"
#include "proto/picture_types.h"
#include "server/core/request.h"

namespace fathom {
namespace {

// Scales `size` down to an area of at most `pixels`, keeping its aspect ratio.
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
                     double png16_units, std::optional<ViewRange> shot_range, v1::Map& map) {
  if (encoding == v1::ENCODING_FLOAT32) {
    FillFloats(values, size, map);
    return absl::OkStatus();
  }
  SetShape(size, encoding, map);
  const cv::Mat1f resized = ResizePlane(values, size);
  if (encoding == v1::ENCODING_PNG16) {
    ASSIGN_OR_RETURN(*map.mutable_data(), EncodePng16(resized, png16_units));
  } else if (encoding == v1::ENCODING_PREVIEW) {
    map.set_data(EncodePreview(resized, shot_range ? *shot_range : RangeOf(values)));
  } else {
    map.set_data(EncodeGrey(resized, shot_range ? *shot_range : FullRangeOf(resized),
                            encoding == v1::ENCODING_GREY8 ? 8 : 16));
  }
  return absl::OkStatus();
}

// Marks the pixels where `share` is over one half. An empty `share` marks nothing.
void FillMask(const cv::Mat1f& share, cv::Size size, v1::Map& map) {
  SetShape(size, v1::ENCODING_MASK, map);
  map.mutable_data()->assign(static_cast<size_t>(size.width) * size.height, '\0');
  if (share.empty()) return;
  cv::compare(ResizePlane(share, size), 0.5, cv::Mat(size, CV_8U, map.mutable_data()->data()),
              cv::CMP_GT);
}

// Calls `fill` with `size`, and then with smaller sizes until the reply fits. The loop is needed
// because a compressed file's length is known only after encoding.
absl::Status FillToFit(cv::Size size, double known_bytes_per_pixel,
                       const v1::EstimateDepthRequest& request,
                       const v1::EstimateDepthResponse& reply,
                       absl::FunctionRef<absl::Status(cv::Size)> fill) {
  if (request.full_size()) return fill(size);
  if (known_bytes_per_pixel > 0) size = Shrink(size, kReplyBudgetBytes / known_bytes_per_pixel);
  while (true) {
    RETURN_IF_ERROR(fill(size));
    const size_t bytes = reply.depth().data().size() + reply.uncertainty().data().size() +
                         reply.changed().data().size() + reply.stereo().data().size();
    if (bytes <= kReplyBudgetBytes) return absl::OkStatus();
    size = Shrink(size, 0.85 * size.area() * kReplyBudgetBytes / bytes);
  }
}

}  // namespace

absl::Status FillMaps(const Estimate& estimate, std::optional<ViewRange> shot_range,
                      const v1::EstimateDepthRequest& request, v1::EstimateDepthResponse& reply) {
  const v1::Encoding encoding = EncodingOf(request);
  const double units =
      request.png16_units_per_metre() > 0 ? request.png16_units_per_metre() : kMillimetresPerMetre;
  const int float_maps = (encoding == v1::ENCODING_FLOAT32) + request.uncertainty();
  return FillToFit(estimate.image_size, sizeof(float) * float_maps + request.changed(), request,
                   reply, [&](cv::Size size) {
                     if (request.uncertainty())
                       FillFloats(estimate.uncertainty, size, *reply.mutable_uncertainty());
                     if (request.changed())
                       FillMask(estimate.changed, size, *reply.mutable_changed());
                     return FillMap(estimate.depth_m, size, encoding, units, shot_range,
                                    *reply.mutable_depth());
                   });
}

absl::Status FillStereo(const Scene& scene, const PictureTags& tags,
                        const v1::EstimateDepthRequest& request, v1::EstimateDepthResponse& reply) {
  ASSIGN_OR_RETURN(const StereoOptions options, ReadStereo(request.stereo()));
  v1::Picture& picture = *reply.mutable_stereo();
  const v1::PictureEncoding asked = request.stereo().encoding();
  picture.set_encoding(asked == v1::PICTURE_ENCODING_UNSPECIFIED ? v1::PICTURE_ENCODING_JPEG
                                                                 : asked);
  const bool raw = picture.encoding() == v1::PICTURE_ENCODING_BGR;
  const double growth = static_cast<double>(StereoSize({2, 2}, options.layout).area()) / 4;
  return FillToFit(
      scene.image.size(), raw ? 3 * growth : 0, request, reply, [&](cv::Size size) -> absl::Status {
        const cv::Size whole = StereoSize(size, options.layout);
        picture.set_width(whole.width);
        picture.set_height(whole.height);
        std::string& data = *picture.mutable_data();
        AssignZeros(scene.image.elemSize() * whole.width * whole.height, data);
        const cv::Mat in_message(whole, scene.image.type(), data.data());
        RenderStereoInto(scene.Resized(size), options, in_message);
        if (raw) return absl::OkStatus();
        ASSIGN_OR_RETURN(data,
                         EncodePicture(absl::StrCat(".", PictureTypeOf(picture.encoding()).name),
                                       in_message, tags));
        return absl::OkStatus();
      });
}

void FillFloats(const cv::Mat1f& values, cv::Size size, v1::Map& map) {
  SetShape(size, v1::ENCODING_FLOAT32, map);
  AssignZeros(sizeof(float) * size.width * size.height, *map.mutable_data());
  cv::Mat1f in_message = cv::Mat(size, CV_32F, map.mutable_data()->data());
  ResizePlaneInto(values, in_message);
}

void FillSummary(const Model& model, const Estimate& estimate, v1::EstimateDepthResponse& reply) {
  reply.set_model_version(model.version);
  reply.set_image_width(estimate.image_size.width);
  reply.set_image_height(estimate.image_size.height);
  v1::Window& content = *reply.mutable_content();
  content.set_x(estimate.content.x);
  content.set_y(estimate.content.y);
  content.set_width(estimate.content.width);
  content.set_height(estimate.content.height);
  reply.set_method(kApiMethods.ToProto(estimate.method));
  reply.set_registered_views(estimate.registered_views);
  if (!estimate.changed.empty()) reply.set_changed_share(cv::mean(estimate.changed > 0.5)[0] / 255);
  reply.set_scale(TextOf(estimate.verdict).metric ? v1::SCALE_METRIC : v1::SCALE_RELATIVE);
  reply.set_scale_reason(kApiVerdicts.ToProto(estimate.verdict));
  reply.set_scale_explanation(estimate.explanation);
  reply.set_first_frame_only(estimate.image_frames > 1);
  FillEvidenceReport(estimate.evidence, reply);
  if (!estimate.camera.known()) return;
  const auto [fx, fy, cx, cy] = estimate.camera.intrinsics();
  *reply.mutable_camera() = ToProto({{fx, fy, cx + content.x(), cy + content.y()},
                                     estimate.image_size,
                                     estimate.camera.distortion});
}

absl::Status CheckReplySize(const google::protobuf::Message& reply) {
  if (reply.ByteSizeLong() <= std::numeric_limits<int>::max()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the reply would be over the 2 GiB that a message can hold; leave out full_size");
}

absl::Status FillModelInfo(const Model& model, v1::GetModelInfoResponse& reply) {
  reply.set_model_version(model.version);
  for (const Method method : MethodsOf(model)) reply.add_methods(kApiMethods.ToProto(method));
  for (const cv::Mat1f& mean : MeanDepthsOf(model))
    FillFloats(mean, mean.size(), *reply.add_mean_depths());
  auto manifest = nlohmann::ordered_json::parse(model.manifest);
  for (auto& dataset : manifest.at("data"))
    dataset.erase("name");  // A name reveals part of a path.
  reply.set_manifest_json(manifest.dump());
  return absl::OkStatus();
}

}  // namespace fathom
