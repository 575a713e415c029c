#include "engine/estimator.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_join.h>

#include "engine/base/view_range.h"
#include "engine/base/without_ipp.h"
#include "engine/changes/revise.h"
#include "engine/judge/scale.h"
#include "engine/judge/uncertainty.h"
#include "engine/rectify/bars.h"
#include "engine/rectify/crop.h"
#include "engine/refine/refine.h"

namespace fathom {
namespace {

std::vector<Neighbour> SimilarByGist(const Index& index, const Signature& signature,
                                     SearchOptions options) {
  options.weights = OnlyDescriptor("gist");
  return Rank(Search(index, signature, options).candidates, *options.weights, kSimilarImages);
}

// A network that is shown something strange can answer anything. The backbone has seen more than
// the training set, and may go some way beyond it.
cv::Mat1f Bounded(const cv::Mat1f& log_depth, const Model& model, Method method) {
  const float slack = method == Method::kAccurate ? 2 : 0;
  return cv::min(cv::max(log_depth, model.log_depth_range[0] - slack),
                 model.log_depth_range[1] + slack);
}

// As behind a lens cap. No model knows how far away that is, however lenient its familiarity.
bool IsBlank(const Frame& frame) {
  double darkest = 0;
  double brightest = 0;
  cv::minMaxIdx(frame.grey, &darkest, &brightest);
  return brightest - darkest <= 8;
}

// Registration takes longer than all the rest of `fast`, so it is tried only on likely revisits.
std::vector<int> PairsToRegister(const Index& index, std::span<const Candidate> candidates,
                                 bool expect_revisit) {
  // A changed place looks less like its recording, so a near miss still gets a short try.
  constexpr float kNearMiss = 0.7f;
  constexpr size_t kShortTry = 2;
  const float evidence = RevisitEvidence(index, candidates);
  if (expect_revisit || evidence >= index.revisit_margin) return RegistrationCandidates(candidates);
  if (evidence < kNearMiss * index.revisit_margin) return {};
  std::vector<int> pairs = RegistrationCandidates(candidates);
  pairs.resize(std::min(pairs.size(), kShortTry));
  return pairs;
}

// Puts the recorded depth of the place in the trace's prior, wherever the place still looks as it
// did. Elsewhere the image's own `shape` stays, aligned to it.
void UseRecording(const Model& model, const Calibration& calibration, const Frame& frame,
                  const Lens& lens, std::span<const int> pairs, const cv::Mat1f& shape,
                  Trace& trace) {
  const View query = MakeView(frame, lens);
  const std::vector<RegisteredView> views = Register(query, model.views, pairs);
  if (views.empty()) return;
  trace.prior = Combine(views, trace.unregistered);
  const Comparison comparison = CompareWithRecording(frame, query, views, model.views, trace.prior);
  WeighRegistration(calibration.trust, trace);
  ReviseChanged(DetectChanges(BuiltInChangeDetector(), comparison), comparison.recorded, shape,
                trace.prior);
}

}  // namespace

std::string Estimate::Explanation() const {
  const std::string_view reason = TextOf(verdict).reason;
  if (verdict != Verdict::kUnknownLens || lens_doubt.empty()) return std::string(reason);
  return absl::StrCat(lens_doubt, ", so ", reason);
}

void Estimate::AddBars(const Image& image, cv::Rect picture, float bar_depth_m) {
  const cv::Size size = image.pixels.size();
  image_size = image.size;
  depth_m = WithBars(depth_m, picture, size, bar_depth_m);
  uncertainty = WithBars(uncertainty, picture, size, kBarUncertainty);
  changed = WithBars(changed, picture, size, 0);
}

std::vector<Neighbour> SimilarByBackbone(const Model& model, const Signature& signature,
                                         SearchOptions options) {
  const TransferParameters& parameters = model.pretrained.retrieval;
  options.weights = parameters.weights;
  return ChooseNeighbours(parameters, Search(model.index, signature, options).candidates);
}

std::vector<Method> MethodsOf(const Model& model) {
  if (model.stack.empty()) return {Method::kTransfer};
  if (!model.pretrained.backbone) return {Method::kTransfer, Method::kStack, Method::kFast};
  return {Method::kTransfer, Method::kStack, Method::kFast, Method::kAccurate};
}

Method MethodFor(const Model& model, const EstimateOptions& options) {
  return options.method.value_or(MethodsOf(model).back());
}

absl::Status CheckOptions(const Model& model, const EstimateOptions& options) {
  const std::vector<Method> methods = MethodsOf(model);
  if (options.method && std::ranges::count(methods, *options.method) == 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "model version ", model.version, " has no method '", Name(*options.method), "'; it has ",
        absl::StrJoin(methods, ", ", [](std::string* out, Method m) { out->append(Name(m)); }),
        ", and that method needs ",
        model.stack.empty() ? absl::StrCat(kLeastPairsToStack, " training pairs") : "a backbone"));
  }
  return CheckRange("the field of view, in degrees,",
                    options.fov_degrees.value_or(kWidestFovDegrees), kNarrowestFovDegrees,
                    kWidestFovDegrees);
}

DecodeOptions DecodingFor(const Model& model, const EstimateOptions& options) {
  const bool outlines = MethodFor(model, options) == Method::kAccurate;
  return {options.max_pixels, kFrameGrid.size(), outlines ? options.outline_pixels / 2 : 0};
}

absl::StatusOr<Estimate> EstimateDepth(const Model& model, std::string_view image,
                                       const EstimateOptions& options) {
  StageTimes times;
  RETURN_IF_ERROR(CheckOptions(model, options));
  return CatchAs(absl::StatusCode::kInternal, [&]() -> absl::StatusOr<Estimate> {
    ASSIGN_OR_RETURN(const Image decoded, DecodeStill(image, DecodingFor(model, options)));
    return EstimateImage(model, decoded, options, times);
  });
}

cv::Rect PictureOf(const Model& model, const Image& image, const EstimateOptions& options) {
  const cv::Rect whole({}, image.pixels.size());
  const cv::Rect picture = FindPicture(image.pixels);
  if (picture == whole || model.views.empty()) return picture;
  const Lens lens = LensOf(image);
  if (std::ranges::none_of(model.lenses, [&](const Lens& own) { return SameShape(own, lens); }))
    return picture;
  const EstimateOptions trial{.method = Method::kTransfer,
                              .fov_degrees = options.fov_degrees,
                              .expect_revisit = true,
                              .refinement = false};
  return IsKnownPlace(EstimateFrame(model, MakeFrame(image), trial).trace.prior) ? whole : picture;
}

Estimate EstimateImage(const Model& model, const Image& image, const EstimateOptions& options,
                       StageTimes times) {
  const cv::Rect picture = PictureOf(model, image, options);
  const Frame frame = MakeFrame(Crop(image, picture));
  times.Finish(Stage::kDecode);
  Estimate estimate = EstimateFrame(model, frame, options, times);
  estimate.image_frames = image.frames;
  if (picture.size() != image.pixels.size())
    estimate.AddBars(image, picture, RangeOf(estimate.depth_m).far_m);
  return estimate;
}

Estimate EstimateFrame(const Model& model, const Frame& frame, const EstimateOptions& options,
                       const StageTimes& so_far) {
  const WithoutIpp without_ipp;
  const Method method = MethodFor(model, options);
  const Stack& stack = options.stack != nullptr ? *options.stack : model.stack;
  const Calibration& calibration = model.CalibrationOf(method);
  const Lens lens = LensOf(frame.image, options.fov_degrees);
  Estimate estimate{.image_size = frame.image.size,
                    .method = method,
                    .lens_doubt = frame.image.lens_doubt,
                    .times = so_far};
  Trace& trace = estimate.trace;

  Sight sight;
  if (method == Method::kAccurate) {
    sight = options.sight != nullptr
                ? *options.sight
                : See(*model.pretrained.backbone, model.pretrained.decoders, frame.image);
    estimate.times.Finish(Stage::kBackbone);
  }

  Description description = Describe(frame.grey);
  description[kBackboneDescriptor] = sight.descriptor;
  const Signature signature = Embed(model.embedding, description);
  const Cues cues = MeasureCues(frame);
  trace.novelty = method == Method::kAccurate
                      ? Novelty(model.pretrained.populations, sight.descriptor)
                      : Novelty(model.populations, PatchStatistics(cues));
  trace.training_scenes = std::ranges::max(model.index.scene_of_pair) + 1;
  trace.decoder_spread = sight.spread;
  estimate.times.Finish(Stage::kDescribe);

  SearchOptions search = options.search;
  // `stack` takes only its uncertainty and its lens from these neighbours.
  if (method == Method::kStack) search.budget = kFewComparisons;
  const SearchResult found = Search(model.index, signature, search);
  trace.comparisons = found.comparisons;
  trace.neighbours = method == Method::kAccurate
                         ? SimilarByBackbone(model, signature, options.search)
                         : ChooseNeighbours(model.index, found.candidates);
  estimate.times.Finish(Stage::kRetrieve);

  trace.fusion = Fuse(model.coarse_depths, trace.neighbours);
  cv::Mat1f log_depth = trace.fusion.log_depth;
  estimate.times.Finish(Stage::kFuse);

  if (method == Method::kStack) {
    log_depth =
        PredictPaper(stack, cues,
                     options.adaptation ? SimilarByGist(model.index, signature, options.search)
                                        : std::vector<Neighbour>());
    estimate.times.Finish(Stage::kStack);
  } else if (method != Method::kTransfer) {
    trace.members = AskMembers(stack, cues, signature, trace.fusion);
    log_depth = method == Method::kFast ? PredictFast(stack, cues, *trace.members, trace.fusion)
                                        : PredictAccurate(stack, *trace.members, sight.log_depth);
    estimate.times.Finish(Stage::kStack);
  }
  trace.zoom = ZoomOf(model, lens, trace.neighbours);
  trace.unregistered = Bounded(log_depth, model, method) +
                       calibration.zoom_response * std::log(trace.zoom.value_or(1));
  trace.prior = {.log_depth = trace.unregistered};

  const std::vector<int> recorded =
      method == Method::kStack || !options.registration || model.views.empty()
          ? std::vector<int>()
          : PairsToRegister(model.index, found.candidates, options.expect_revisit);
  if (!recorded.empty()) {
    // Only the decoders give a shape that owes nothing to the similar images, and so to the
    // recording. Without them it is empty.
    UseRecording(model, calibration, frame, lens, recorded, sight.log_depth, trace);
    estimate.changed = trace.prior.changed;
    estimate.times.Finish(Stage::kRegister);
  }

  trace.log_depth = options.refinement ? Refine(model, method, frame, trace, options.outline_pixels)
                                       : trace.prior.log_depth;
  cv::exp(trace.log_depth, estimate.depth_m);
  estimate.times.Finish(Stage::kRefine);

  const bool lens_untold = lens.focal_length == 0 && frame.image.lens_doubt.empty();
  const bool same_camera = options.same_camera || (options.presume_same_camera && lens_untold);
  estimate.verdict = IsBlank(frame) ? Verdict::kUnfamiliarScene
                                    : JudgeScale(model, method, lens, same_camera, trace);
  if (options.uncertainty)
    estimate.uncertainty = Uncertainty(calibration.uncertainty, method, trace);
  estimate.times.Finish(Stage::kJudge);
  return estimate;
}

}  // namespace fathom
