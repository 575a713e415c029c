#include "server/core/answer.h"

#include "engine/io/image/original.h"
#include "engine/stages/rectify/crop.h"
#include "proto/conversions.h"
#include "server/core/reply.h"

namespace fathom {
namespace {

// `scene` is null for a still that is not stereo.
absl::Status Finish(const Model& model, Estimate& estimate, const Scene* scene,
                    const PictureTags& tags, Quality quality,
                    const v1::EstimateDepthRequest& request, Metrics& metrics,
                    v1::EstimateDepthResponse& reply) {
  FillSummary(model, estimate, reply);
  reply.set_quality(kApiQualities.ToProto(quality));
  const auto range = scene != nullptr ? std::optional(scene->range) : std::nullopt;
  const bool stereo = scene != nullptr && request.has_stereo();
  RETURN_IF_ERROR(stereo ? FillStereo(*scene, tags, request, reply)
                         : FillMaps(estimate, range, request, reply));
  estimate.times.Finish(stereo ? Stage::kStereo : Stage::kEncode);
  metrics.Estimated(estimate.times, estimate.verdict, estimate.registered_views);
  return absl::OkStatus();
}

// Renders from the original colours where the layout and the encoding can keep them.
PictureTags KeepColours(const Original& original, const v1::Stereo& stereo, const Exif& exif,
                        Scene& scene) {
  const bool fits = IsHdr(original.colour.transfer)
                        ? stereo.encoding() == v1::PICTURE_ENCODING_AVIF && !stereo.sdr()
                        : stereo.encoding() != v1::PICTURE_ENCODING_BGR;
  if (original.pixels.empty() || !fits || !HasTwoEyes(ReadStereoOptions(stereo).layout))
    return {.exif = exif};
  scene.image = original.pixels;
  return {original.colour, exif};
}

absl::Status AnswerStereo(const Model& model, SentPicture picture,
                          const v1::EstimateDepthRequest& request, const EstimateOptions& options,
                          StageTimes times, Metrics& metrics, v1::EstimateDepthResponse& reply) {
  Original original;
  const auto decode = [&](std::string_view file, const DecodeOptions& decoding) {
    return DecodeWithOriginal(file, decoding, kHdrBits, original);
  };
  ASSIGN_OR_RETURN(const Image image,
                   ReadPicture(picture, request, DecodingFor(model, options), decode));
  const v1::Stereo& stereo = request.stereo();
  if (stereo.has_depth()) {
    ASSIGN_OR_RETURN(Scene scene, About("the depth map", ReadOwnDepth(stereo, image)));
    reply.set_model_version(model.version);
    reply.set_image_width(image.size().width);
    reply.set_image_height(image.size().height);
    reply.set_first_frame_only(image.frames > 1);
    reply.set_scale(v1::SCALE_RELATIVE);
    reply.set_scale_explanation("the request gave the depth");
    const PictureTags tags = KeepColours(original, stereo, image.exif, scene);
    return FillStereo(scene, tags, request, reply);
  }
  RETURN_IF_ERROR(CheckFits(options, image.size()));
  times.Finish(Stage::kDecode);
  // A stereo photograph runs as a one-frame stream, because DepthStream handles letterbox bars.
  StreamedFrame frame = DepthStream(model, options).Next(image, times);
  const PictureTags tags = KeepColours(original, stereo, image.exif, frame.scene);
  return Finish(model, frame.estimate, &frame.scene, tags, options.quality, request, metrics,
                reply);
}

}  // namespace

absl::Status AnswerStill(const Model& model, SentPicture picture,
                         const v1::EstimateDepthRequest& request, EstimateOptions options,
                         Metrics& metrics, v1::EstimateDepthResponse& reply) {
  const StageTimes times;
  ASSIGN_OR_RETURN(options.measurements, ReadEvidence(picture.evidence));
  RETURN_IF_ERROR(CheckOptions(model, options));
  if (request.has_stereo())
    return AnswerStereo(model, picture, request, options, times, metrics, reply);
  ASSIGN_OR_RETURN(const Image image,
                   ReadPicture(picture, request, DecodingFor(model, options), DecodeStill));
  RETURN_IF_ERROR(CheckFits(options, image.size()));
  Estimate estimate = EstimateImage(model, image, options, times);
  return Finish(model, estimate, nullptr, {}, options.quality, request, metrics, reply);
}

absl::StatusOr<StreamPlan> PlanStream(const Model& model, const v1::StreamSettings& settings,
                                      const EstimateOptions& defaults) {
  ASSIGN_OR_RETURN(const StreamOptions stream, ReadSettings(settings));
  ASSIGN_OR_RETURN(EstimateOptions options, ReadOptions(settings.each_frame(), defaults));
  ASSIGN_OR_RETURN(options.measurements, ReadEvidence(settings.each_frame().evidence()));
  RETURN_IF_ERROR(CheckOptions(model, options));
  // Finer outlines than these would cost stereo video time, and would be invisible in motion.
  if (settings.each_frame().has_stereo()) options.outline_pixels = 640 * 360;
  return StreamPlan{settings, std::move(options), stream};
}

absl::Status AnswerFrame(const Model& model, SentPicture picture, const StreamPlan& plan,
                         DepthStream& frames, Metrics& metrics, v1::StreamDepthResponse& reply) {
  const v1::EstimateDepthRequest& request = plan.settings.each_frame();
  StageTimes times;
  ASSIGN_OR_RETURN(const Image image,
                   ReadPicture(picture, request, DecodingFor(model, plan.options)));
  RETURN_IF_ERROR(CheckFits(plan.options, image.size()));
  ASSIGN_OR_RETURN(const Measurements measurements, ReadEvidence(picture.evidence));
  RETURN_IF_ERROR(measurements.Check());
  RETURN_IF_ERROR(measurements.CheckFits(image.size()));
  times.Finish(Stage::kDecode);
  StreamedFrame frame = frames.Next(image, measurements, times);
  reply.set_cut(frame.cut);
  reply.set_key_frame(frame.key);
  reply.set_near_m(frame.scene.range.near_m);
  reply.set_far_m(frame.scene.range.far_m);
  return Finish(model, frame.estimate, &frame.scene, {}, plan.options.quality, request, metrics,
                *reply.mutable_result());
}

}  // namespace fathom
