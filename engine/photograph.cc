// The steps around the pipeline: checking the options, decoding, and taking off and restoring bars
// and lens distortion.
#include <algorithm>

#include <absl/strings/str_join.h>

#include "engine/base/team.h"
#include "engine/base/view_range.h"
#include "engine/evidence.h"
#include "engine/pipeline.h"
#include "engine/simd/exponential.h"
#include "engine/stages/rectify/bars.h"
#include "engine/stages/rectify/crop.h"

namespace fathom {

absl::StatusOr<Estimate> EstimateDepth(const Model& model, std::string_view image,
                                       const EstimateOptions& options) {
  const StageTimes times;
  const Team team(options.threads);
  RETURN_IF_ERROR(CheckOptions(model, options));
  return CatchAs(absl::StatusCode::kInternal, [&]() -> absl::StatusOr<Estimate> {
    ASSIGN_OR_RETURN(const Image decoded, DecodeStill(image, DecodingFor(model, options)));
    RETURN_IF_ERROR(CheckFits(options, decoded.size()));
    return EstimateImage(model, decoded, options, times);
  });
}

absl::Status CheckOptions(const Model& model, const EstimateOptions& options) {
  const std::vector<Method> methods = MethodsOf(model);
  if (options.method && std::ranges::count(methods, *options.method) == 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "model version ", model.version, " has no method '", Name(*options.method), "'; it has ",
        absl::StrJoin(methods, ", ", [](std::string* out, Method m) { out->append(Name(m)); }),
        ", and that method needs ",
        model.parameters->stack.empty() ? absl::StrCat(kMinPairsToStack, " training pairs")
                                        : "a backbone"));
  }
  RETURN_IF_ERROR(options.camera().Check());
  return options.measurements.Check();
}

absl::Status CheckFits(const EstimateOptions& options, cv::Size image_size) {
  RETURN_IF_ERROR(options.camera().CheckFits(image_size));
  return options.measurements.CheckFits(image_size);
}

DecodeOptions DecodingFor(const Model& model, const EstimateOptions& options) {
  const bool outlines = PlanFor(*model.parameters, options).refinement == Refinement::kOutlines;
  return {options.max_pixels, kFrameGrid.size(), outlines ? options.outline_pixels / 2 : 0};
}

Estimate EstimateImage(const Model& model, const Image& image, const EstimateOptions& options,
                       StageTimes times) {
  const Team team(options.threads);
  const Image whole = WithCamera(image, options.camera());
  const cv::Rect window = PictureOf(*model.parameters, whole);
  times.Finish(Stage::kDecode);
  const Picture picture = MakePicture(whole, window);
  times.Finish(Stage::kRectify);
  TracedEstimate estimate = EstimateFrame(*model.parameters, picture.frame, options,
                                          {.uncertainty = !options.measurements.empty()}, times);
  CarriedEvidence none;
  FinishPicture(picture, options.measurements, none, estimate.trace.log_depth, estimate);
  if (window.size() != image.pixels.size())
    AddBars(image, window, RangeOf(estimate.depth_m).far_m, estimate);
  return estimate;
}

cv::Rect PictureOf(const ModelParameters& model, const Image& image) {
  const cv::Rect whole({}, image.pixels.size());
  const cv::Rect picture = FindPicture(image.pixels);
  const auto has_this_shape = [&](const Camera& camera) { return camera.HasShapeOf(image.camera); };
  if (picture == whole || model.views.empty() ||
      std::ranges::none_of(model.cameras, has_this_shape))
    return picture;
  const TracedEstimate trial =
      EstimateFrame(model, MakePicture(image, whole).frame, {Method::kTransfer},
                    {.expect_revisit = true, .refinement = false});
  return IsKnownPlace(trial.trace.prior) ? whole : picture;
}

Picture MakePicture(const Image& whole, cv::Rect window, const Rectifier& rectifier) {
  const Image given = Crop(whole, window);
  return {whole, window, given, rectifier, MakeFrame(rectifier.Rectify(given))};
}

Picture MakePicture(const Image& whole, cv::Rect window) {
  return MakePicture(whole, window, Rectifier(Crop(whole, window)));
}

void FinishPicture(const Picture& picture, const Measurements& measurements,
                   CarriedEvidence& carried, cv::Mat1f log_depth, TracedEstimate& estimate) {
  log_depth = picture.rectifier.RestoreLogDepth(log_depth);
  estimate.uncertainty = picture.rectifier.RestoreUncertainty(estimate.uncertainty);
  estimate.changed = picture.rectifier.RestoreMask(estimate.changed);
  estimate.image_size = picture.given.size();
  estimate.camera = picture.given.camera;
  estimate.content = {{}, picture.given.size()};
  estimate.times.Finish(Stage::kRectify);
  ApplyEvidence(picture, measurements, carried, log_depth, estimate);

  // The pipeline has already converted its own log depth to metres.
  if (log_depth.data != estimate.trace.log_depth.data) estimate.depth_m = Exponential(log_depth);
  if (!measurements.empty() || estimate.evidence.carried) estimate.times.Finish(Stage::kAlign);
}

void AddBars(const Image& image, cv::Rect picture, float bar_depth_m, Estimate& estimate) {
  const cv::Size size = image.pixels.size();
  estimate.image_size = image.size();
  estimate.content = ScaleRect(picture, size, image.size());
  estimate.depth_m = WithBars(estimate.depth_m, picture, size, bar_depth_m);
  estimate.uncertainty = WithBars(estimate.uncertainty, picture, size, kBarUncertainty);
  estimate.changed = WithBars(estimate.changed, picture, size, 0);
}

}  // namespace fathom
