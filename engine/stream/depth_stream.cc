#include "engine/stream/depth_stream.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/base/team.h"
#include "engine/base/without_ipp.h"
#include "engine/evidence.h"
#include "engine/pipeline.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/rectify/bars.h"
#include "engine/stream/steady.h"

namespace fathom {
namespace {

// A key frame is replaced when its accumulated tracking loss (Key::lost) reaches this value.
constexpr float kMaxLost = 0.5f;
// Camera motion adds this loss per pixel, so a tenth of the width reaches kMaxLost.
constexpr float kLostByMotion = 5.0f / kFlowGrid.width;

// If evidence changes log depth by more than this, the range follows at once.
constexpr float kSuddenRescale = 0.2f;

float ScaleOf(const CarriedEvidence& evidence) {
  return evidence.correction.empty() ? 0 : Flat(evidence.correction).mean();
}

// Bypasses temporal smoothing where an object has appeared or disappeared since the last frame, so
// that the object does not fade in or out.
void BypassSmoothingAtChanges(const Trace& trace, const cv::Mat1f& changed_before,
                              cv::Mat1f& steady) {
  if (trace.prior.changed.empty() && changed_before.empty()) return;
  const auto mask = [&](const cv::Mat1f& changed) -> cv::Mat1b {
    if (changed.empty()) return cv::Mat1b::zeros(steady.size());
    return ResizePlane(changed, steady.size()) > 0.25;
  };
  trace.log_depth.copyTo(steady, mask(trace.prior.changed) ^ mask(changed_before));
}

// The matte is carried too, so that each frame's own colours place its outlines.
BackboneOutput Carry(const Flow& flow, BackboneOutput output) {
  auto& [middle, step, side, gains] = output.matte;
  const Flow fitted = flow.Resized(output.log_depth.size());
  for (cv::Mat1f* plane :
       {&output.log_depth, &middle, &step, &side, gains.data(), &gains[1], &gains[2]}) {
    if (!plane->empty()) *plane = fitted.Warp(*plane);
  }
  if (!output.doubt.empty()) output.doubt = flow.Warp(output.doubt);
  return output;
}

// Holds the backbone's output for the last key frame.
struct KeyFrame {
  BackboneOutput backbone_output;
  Flow flow = Flow::Still(kFlowGrid.size());  // From the latest frame back to the key frame.
  int frames = 1;
  float lost = 0;  // Grows as the picture goes unmatched or moves away.
};

// Holds the state that is kept from one cut to the next.
struct Shot {
  cv::Size size;    // The size of the decoded pixels.
  cv::Rect window;  // These pixels lie between the bars.
  Camera camera;
  Rectifier rectifier;
  FlowFrame flow_frame;  // This and the next three fields describe the last frame, rectified.
  cv::Mat1f log_depth;
  cv::Mat1f changed;
  ViewRange range{};
  std::optional<KeyFrame> key;
  CarriedEvidence evidence;
  int64_t frames = 1;
  bool registered = false;  // True if the last frame was registered to a recorded view.
};

}  // namespace

absl::Status StreamOptions::Check() const {
  RETURN_IF_ERROR(CheckRange("key_interval", key_interval, 1, kMaxKeyInterval));
  return CheckRange("pixel_aspect", pixel_aspect, 0.1, 10);
}

class DepthStream::Tracker {
 public:
  Tracker(const Model& model, EstimateOptions estimate, const StreamOptions& options)
      : model_(model.parameters), estimate_(std::move(estimate)), options_(options) {}

  StreamedFrame Next(const Image& image, const Measurements& measurements, StageTimes times);
  int64_t bytes() const;

 private:
  // Returns the image with the camera that the options describe.
  Image WithOwnCamera(Image image) const;
  // Fills `picture` and returns how it differs from the last frame, or nullopt at a cut.
  std::optional<Change> Continue(Shot& shot, const Image& image, Picture& picture);
  // Runs the backbone on a key frame, and otherwise carries its last output along the flow.
  BackboneOutput RunOrCarryBackbone(Shot& shot, const Frame& frame,
                                    const std::optional<Change>& change) const;

  const std::shared_ptr<const ModelParameters> model_;
  const EstimateOptions estimate_;
  const StreamOptions options_;
  CutDetector cuts_;
  std::optional<Shot> shot_;
};

Image DepthStream::Tracker::WithOwnCamera(Image image) const {
  image = WithCamera(std::move(image), estimate_.camera());
  if (estimate_.calibration) return image;
  // A field of view fixes the horizontal focal length, and EXIF the vertical one.
  const float root = std::sqrt(options_.pixel_aspect);
  image.camera.anisotropy /= root;
  image.camera.focal_length *= estimate_.fov_degrees ? root : 1 / root;
  return image;
}

std::optional<Change> DepthStream::Tracker::Continue(Shot& shot, const Image& image,
                                                     Picture& picture) {
  if (image.pixels.size() != shot.size || image.size() != shot.camera.size) return std::nullopt;
  // In an uncropped frame of a recorded place, a new uniform band is an obstacle, not a black bar.
  const bool recorded_frame = shot.registered && shot.window.size() == shot.size;
  if (!recorded_frame && FollowPicture(image.pixels, shot.window) != shot.window)
    return std::nullopt;
  picture = image.camera == shot.camera ? MakePicture(image, shot.window, shot.rectifier)
                                        : MakePicture(image, shot.window);
  FlowFrame flow_frame(picture.frame.colour);
  Change change = MeasureChange(flow_frame, shot.flow_frame);
  if (cuts_.IsCut(change.novelty)) return std::nullopt;
  shot.flow_frame = std::move(flow_frame);
  ++shot.frames;
  return change;
}

BackboneOutput DepthStream::Tracker::RunOrCarryBackbone(Shot& shot, const Frame& frame,
                                                        const std::optional<Change>& change) const {
  if (change && shot.key) {
    KeyFrame& key = *shot.key;
    key.lost += Flat(change->unmatched).mean() + kLostByMotion * change->camera_speed;
    if (++key.frames <= options_.key_interval && key.lost < kMaxLost) {
      key.flow = change->flow.Compose(key.flow);
      return Carry(key.flow, key.backbone_output);
    }
  }
  shot.key = {model_->pretrained.Run(frame.image.pixels, frame.image.size(), estimate_.quality)};
  return shot.key->backbone_output;
}

StreamedFrame DepthStream::Tracker::Next(const Image& image, const Measurements& measurements,
                                         StageTimes times) {
  const WithoutIpp without_ipp;
  const Team team(estimate_.threads);
  const Image whole = WithOwnCamera(image);
  Picture picture;
  const std::optional<Change> change = shot_ ? Continue(*shot_, whole, picture) : std::nullopt;
  if (!shot_ || !change) {
    picture = MakePicture(whole, PictureOf(*model_, whole));
    shot_ = {whole.pixels.size(), picture.window, whole.camera, picture.rectifier,
             FlowFrame(picture.frame.colour)};
  }
  Shot& shot = *shot_;
  times.Finish(Stage::kTrack);

  const Measurements all = estimate_.measurements.With(measurements);
  CarriedEvidence& carried = shot.evidence;
  if (change && !carried.correction.empty()) {
    carried.correction = change->flow.Warp(carried.correction);
    carried.uncertainty = change->flow.Warp(carried.uncertainty);
  }
  Overrides overrides{.expect_revisit = shot.registered,
                      .uncertainty = !all.empty() || !carried.correction.empty()};
  BackboneOutput backbone_output;
  if (PlanFor(*model_, estimate_).backbone) {
    backbone_output = RunOrCarryBackbone(shot, picture.frame, change);
    overrides.backbone_output = &backbone_output;
    times.Finish(Stage::kBackbone);
  }
  TracedEstimate estimate = EstimateFrame(*model_, picture.frame, estimate_, overrides, times);

  shot.registered = estimate.registered_views > 0;
  const bool steadied = change && options_.steady;
  shot.log_depth = steadied ? SteadyDepth(estimate.trace.log_depth, shot.log_depth, *change,
                                          shot.registered, shot.frames)
                            : estimate.trace.log_depth;
  if (steadied) BypassSmoothingAtChanges(estimate.trace, shot.changed, shot.log_depth);
  shot.changed = estimate.changed;
  estimate.times.Finish(Stage::kTrack);
  const float scale_before = ScaleOf(carried);
  FinishPicture(picture, all, carried, shot.log_depth, estimate);
  const ViewRange range = RangeOf(estimate.depth_m);
  const bool rescaled = std::abs(ScaleOf(carried) - scale_before) > kSuddenRescale;
  shot.range = steadied && !rescaled ? SteadyRange(range, shot.range, shot.frames) : range;

  Scene scene{image.pixels, estimate.depth_m, shot.range, shot.window};
  AddBars(image, shot.window, shot.range.far_m, estimate);
  estimate.times.Finish(Stage::kTrack);
  return {std::move(estimate), std::move(scene), !change, !shot.key || shot.key->frames == 1};
}

int64_t DepthStream::Tracker::bytes() const {
  // This allows for the planes at the resolution of the optical flow and of the evidence.
  constexpr int64_t kSmallPlanes = 1 << 20;
  constexpr int kKeyFramePlanes = 7;
  if (!shot_) return 0;
  const size_t key = shot_->key ? shot_->key->backbone_output.log_depth.total() : 0;
  return kSmallPlanes + sizeof(float) * (shot_->log_depth.total() + kKeyFramePlanes * key);
}

int64_t DepthStream::bytes() const { return tracker_->bytes(); }

DepthStream::DepthStream(const Model& model, const EstimateOptions& estimate,
                         const StreamOptions& options)
    : tracker_(std::make_unique<Tracker>(model, estimate, options)) {}

DepthStream::DepthStream(DepthStream&&) noexcept = default;

DepthStream::~DepthStream() = default;

StreamedFrame DepthStream::Next(const Image& image, StageTimes times) {
  return tracker_->Next(image, {}, times);
}

StreamedFrame DepthStream::Next(const Image& image, const Measurements& measurements,
                                StageTimes times) {
  return tracker_->Next(image, measurements, times);
}

}  // namespace fathom
