// The pipeline, in the order of the diagram in docs/architecture.md. Depth is log metres
// throughout.
#include "engine/estimator.h"

#include <algorithm>
#include <cmath>

#include "engine/base/team.h"
#include "engine/base/without_ipp.h"
#include "engine/pipeline.h"
#include "engine/simd/exponential.h"
#include "engine/stages/changes/revise.h"
#include "engine/stages/judge/uncertainty.h"
#include "engine/stages/refine/refine.h"

namespace fathom {
namespace {

// Takes one frame through the stages. It hands each stage its own parameters and inputs.
class Pipeline {
 public:
  Pipeline(const ModelParameters& model, const Frame& frame, const EstimateOptions& options,
           const Overrides& overrides, const StageTimes& times)
      : model_(model), frame_(frame), options_(options), overrides_(overrides) {
    estimate_.times = times;
  }

  void Describe() {
    Description description;
    Spread(3, [&](int part) {
      if (part == 0) RunBackbone();
      if (part == 1 && needs_cues_) cues_ = MeasureCues(frame_);
      if (part == 2) description = fathom::Describe(frame_.grey);
    });
    description[kBackboneDescriptor] = backbone_output_.descriptor;
    signature_ = Embed(model_.embedding, description);
    estimate_.times.Finish(Stage::kDescribe);
  }

  void Retrieve() {
    const Index& index = model_.index;
    const TransferParameters& with_backbone = model_.pretrained.retrieval;
    SearchOptions search = overrides_.search;
    if (plan_.retrieval == Retrieval::kGistAlone) search.weights = kGistAlone;
    if (plan_.retrieval == Retrieval::kWithBackbone) search.weights = with_backbone.weights;
    SearchResult found = Search(index, signature_, search);
    trace_.comparisons = found.comparisons;
    // The registration gate and each pair's own parameters were fitted under the tuned weights.
    candidates_ = search.weights ? Reweigh(std::move(found.candidates), index.weights)
                                 : std::move(found.candidates);
    trace_.neighbours = plan_.retrieval == Retrieval::kWithBackbone
                            ? ChooseNeighbours(with_backbone, candidates_)
                            : ChooseNeighbours(index, candidates_);
    estimate_.times.Finish(Stage::kRetrieve);
  }

  void Predict() {
    trace_.fusion = Fuse(model_.coarse_depths, trace_.neighbours);
    estimate_.times.Finish(Stage::kFuse);
    const cv::Mat1f log_depth = plan_.needs_stack() ? RunStack() : trace_.fusion.log_depth;
    if (plan_.needs_stack()) estimate_.times.Finish(Stage::kStack);

    const auto [nearest, farthest] = model_.log_depth_range;
    // The general decoder is not bound by the range of the user's data.
    const float margin = plan_.extrapolation + kGeneralRange * (1 - backbone_output_.own_share);
    const cv::Mat1f bounded = cv::min(cv::max(log_depth, nearest - margin), farthest + margin);
    trace_.shift.zoom = ZoomOf(camera_, model_.cameras, trace_.neighbours);
    trace_.unregistered =
        bounded + calibration_.zoom_response * std::log(trace_.shift.zoom.value_or(1));
    trace_.prior = {.log_depth = trace_.unregistered};
  }

  // Recorded depth replaces the prediction wherever the place still looks as it did.
  void AlignToRecording() {
    if (plan_.registration == Registration::kNone || !overrides_.registration ||
        model_.views.empty())
      return;
    const std::vector<int> pairs = overrides_.expect_revisit
                                       ? RegistrationCandidates(candidates_)
                                       : LikelyRevisits(model_.index, candidates_);
    if (pairs.empty()) return;
    const View query = MakeView(frame_);
    if (const auto views = Register(query, model_.views, pairs); !views.empty()) {
      Prior& prior = trace_.prior = Combine(views, trace_.unregistered);
      const Comparison comparison = CompareWithRecording(frame_, query, views, model_.views, prior);
      WeighRegistration(calibration_.trust, trace_.unregistered, prior);
      // Only the backbone gives a shape that owes nothing to the recording. Without one it is
      // empty.
      ReviseChanged(DetectChanges(BuiltInChangeDetector(), comparison), comparison.recorded,
                    backbone_output_.log_depth, prior);
      estimate_.registered_views = prior.views;
      estimate_.changed = prior.changed;
    }
    estimate_.times.Finish(Stage::kRegister);
  }

  void Refine() {
    const Pretrained& pretrained = model_.pretrained;
    OutlineOptions outlines{backbone_output_, options_.outline_pixels};
    if (!pretrained.plain_decoders.empty()) outlines.edge_strength = pretrained.edge_strength;
    trace_.log_depth = overrides_.refinement
                           ? fathom::Refine(plan_.refinement, outlines, frame_, trace_.prior)
                           : trace_.prior.log_depth;
    estimate_.depth_m = Exponential(trace_.log_depth);
    estimate_.times.Finish(Stage::kRefine);
  }

  void Judge() {
    DomainShift& shift = trace_.shift;
    shift.by_backbone = plan_.backbone;
    shift.novelty = plan_.backbone ? Novelty(model_.pretrained.LevelOf(options_.quality).gaussians,
                                             backbone_output_.descriptor)
                                   : Novelty(model_.gaussians, PatchStatistics(cues_));
    shift.training_scenes = model_.index.SceneCount();
    shift.decoder_doubt = backbone_output_.doubt;

    const bool calibrated = calibration_.uncertainty.factors[0] > 0;
    estimate_.verdict = IsBlank(frame_.grey)
                            ? Verdict::kUnfamiliarScene
                            : JudgeScale(trace_.prior, shift, calibrated, IsSameCamera());
    if (plan_.backbone && !model_.pretrained.trained()) estimate_.verdict = Verdict::kShapeOnly;
    if (uncertain_)
      estimate_.uncertainty = Uncertainty(calibration_.uncertainty, trace_.error_cues(), shift);
    estimate_.times.Finish(Stage::kJudge);
  }

  TracedEstimate Result() && {
    estimate_.image_size = camera_.size;
    estimate_.content = {{}, camera_.size};
    estimate_.image_frames = frame_.image.frames;
    estimate_.method = plan_.method;
    estimate_.explanation = TextOf(estimate_.verdict).reason;
    if (camera_.source == CameraSource::kUntrustedExif) {
      const std::string& doubt = frame_.image.lens_doubt;
      if (estimate_.verdict == Verdict::kUnknownLens) {
        estimate_.explanation.insert(0, doubt + ", so ");
      } else if (!TextOf(estimate_.verdict).metric) {
        estimate_.explanation += "; and " + doubt;
      }
    }
    return {std::move(estimate_), std::move(trace_)};
  }

 private:
  static constexpr float kGeneralRange = 3;
  static constexpr DescriptorWeights kGistAlone = OnlyDescriptor("gist");

  void RunBackbone() {
    if (!plan_.backbone) return;
    const Image& image = frame_.image;
    backbone_output_ = overrides_.backbone_output != nullptr
                           ? *overrides_.backbone_output
                           : model_.pretrained.Run(image.pixels, image.size(), options_.quality);
    estimate_.times.Finish(Stage::kBackbone);
  }

  cv::Mat1f RunStack() {
    const Stack& stack = overrides_.stack != nullptr ? *overrides_.stack : model_.stack;
    if (plan_.predictor == Predictor::kAdaptedStack) {
      return PredictPaper(
          stack, cues_, Rank(candidates_, kGistAlone, overrides_.adaptation ? kSimilarImages : 0));
    }
    if (!needs_cues_) return backbone_output_.log_depth;
    const Level0& level0 =
        trace_.level0.emplace(PredictLevel0(stack, cues_, signature_, trace_.fusion));
    return plan_.predictor == Predictor::kFusionStack
               ? PredictFast(stack, cues_, level0, trace_.fusion)
               : PredictAccurate(stack, level0, backbone_output_.log_depth,
                                 backbone_output_.own_share);
  }

  bool IsSameCamera() const {
    const bool presumed = options_.presume_same_camera && camera_.source == CameraSource::kUnknown;
    return (options_.same_camera || presumed) &&
           HasTrainingShape(camera_, model_.cameras, trace_.neighbours);
  }

  const ModelParameters& model_;
  const Frame& frame_;
  const EstimateOptions& options_;
  const Overrides& overrides_;
  const Camera& camera_ = frame_.image.camera;
  const Plan& plan_ = PlanFor(model_, options_);
  const Calibration& calibration_ = model_.CalibrationOf(plan_.method, options_.quality);
  const bool uncertain_ = options_.uncertainty || overrides_.uncertainty;
  // Most models have no use for a combiner after the backbone. The cues then serve only
  // uncertainty.
  const bool needs_cues_ = !plan_.backbone || !model_.stack.accurate_combiner.empty() ||
                           uncertain_ || overrides_.error_cues;

  BackboneOutput backbone_output_;
  Signature signature_{};
  Cues cues_;
  std::vector<Candidate> candidates_;
  Trace trace_;
  Estimate estimate_{};
};

}  // namespace

TracedEstimate EstimateFrame(const ModelParameters& model, const Frame& frame,
                             const EstimateOptions& options, const Overrides& overrides,
                             const StageTimes& times) {
  const WithoutIpp without_ipp;
  Pipeline pipeline(model, frame, options, overrides, times);
  pipeline.Describe();
  pipeline.Retrieve();
  pipeline.Predict();
  pipeline.AlignToRecording();
  pipeline.Refine();
  pipeline.Judge();
  return std::move(pipeline).Result();
}

}  // namespace fathom
