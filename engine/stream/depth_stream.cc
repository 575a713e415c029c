#include "engine/stream/depth_stream.h"

#include <algorithm>
#include <cmath>

#include "engine/base/without_ipp.h"
#include "engine/rectify/bars.h"
#include "engine/rectify/crop.h"
#include "engine/simd/interpolate.h"
#include "engine/stream/steady.h"

namespace fathom {
namespace {

constexpr float kMostLost = 0.5f;                        // Then the key frame is too old to carry.
constexpr float kLostByMotion = 5.0f / kFlowGrid.width;  // A tenth of the width is too far.

// A thing that has come or gone since the last frame must not fade in or out.
void TakeUpChanges(const Trace& trace, const cv::Mat1f& changed_before, cv::Mat1f& steady) {
  if (trace.prior.changed.empty() && changed_before.empty()) return;
  const auto mask = [&](const cv::Mat1f& changed) -> cv::Mat1b {
    if (changed.empty()) return cv::Mat1b::zeros(steady.size());
    return ResizePlane(changed, steady.size()) > 0.25;
  };
  trace.log_depth.copyTo(steady, mask(trace.prior.changed) ^ mask(changed_before));
}

}  // namespace

absl::Status StreamOptions::Check() const {
  RETURN_IF_ERROR(CheckRange("key_interval", key_interval, 1, kMostKeyInterval));
  return CheckRange("pixel_aspect", pixel_aspect, 0.1, 10);
}

DepthStream::DepthStream(const Model& model, const EstimateOptions& estimate,
                         const StreamOptions& options)
    : model_(model), estimate_(estimate), options_(options) {}

Frame DepthStream::Cropped(const Image& image, cv::Rect picture) const {
  Image cropped = Crop(image, picture);
  cropped.size.width = std::max(cvRound(cropped.size.width * options_.pixel_aspect), 1);
  cropped.bar_columns = cvRound(cropped.bar_columns * options_.pixel_aspect);
  return MakeFrame(std::move(cropped));
}

std::optional<Change> DepthStream::Continue(Shot& shot, const Image& image, Frame& frame) {
  if (image.pixels.size() != shot.size || image.size != shot.full_size) return std::nullopt;
  // In a whole frame of a recorded place, a new band is an obstacle and no bar.
  const bool recorded_frame = shot.registered && shot.picture.size() == shot.size;
  if (!recorded_frame && FollowPicture(image.pixels, shot.picture) != shot.picture)
    return std::nullopt;
  frame = Cropped(image, shot.picture);
  Glimpse glimpse(frame.colour);
  Change change = MeasureChange(glimpse, shot.glimpse);
  if (cuts_.IsCut(change.novelty)) return std::nullopt;
  shot.glimpse = std::move(glimpse);
  ++shot.frames;
  return change;
}

Sight DepthStream::Look(Shot& shot, const Frame& frame, const std::optional<Change>& change) const {
  if (change && shot.key) {
    Key& key = *shot.key;
    key.lost += Flat(change->unmatched).mean() + kLostByMotion * change->camera_speed;
    if (++key.frames <= options_.key_interval && key.lost < kMostLost) {
      key.flow = change->flow.Then(key.flow);
      const cv::Mat1f& spread = key.sight.spread;
      return {key.sight.descriptor, key.flow.Carry(key.sight.log_depth),
              spread.empty() ? spread : key.flow.Carry(spread)};
    }
  }
  shot.key = {See(*model_.pretrained.backbone, model_.pretrained.decoders, frame.image)};
  return shot.key->sight;
}

StreamedFrame DepthStream::Next(const Image& image, StageTimes times) {
  const WithoutIpp without_ipp;
  Frame frame;
  const std::optional<Change> change = shot_ ? Continue(*shot_, image, frame) : std::nullopt;
  if (!shot_ || !change) {
    const cv::Rect picture = PictureOf(model_, image, estimate_);
    frame = Cropped(image, picture);
    shot_ = {image.pixels.size(), image.size, picture, Glimpse(frame.colour)};
  }
  Shot& shot = *shot_;
  times.Finish(Stage::kTrack);

  EstimateOptions options = estimate_;
  options.expect_revisit |= shot.registered;
  Sight sight;
  if (MethodFor(model_, options) == Method::kAccurate) {
    sight = Look(shot, frame, change);
    options.sight = &sight;
    times.Finish(Stage::kBackbone);
  }
  Estimate estimate = EstimateFrame(model_, frame, options, times);

  shot.registered = estimate.trace.prior.views > 0;
  const bool steadied = change && options_.steady;
  shot.log_depth = steadied ? SteadyDepth(estimate.trace.log_depth, shot.log_depth, *change,
                                          shot.registered, shot.frames)
                            : estimate.trace.log_depth;
  if (steadied) TakeUpChanges(estimate.trace, shot.changed, shot.log_depth);
  shot.changed = estimate.changed;
  if (steadied) cv::exp(shot.log_depth, estimate.depth_m);
  const ViewRange range = RangeOf(estimate.depth_m);
  shot.range = steadied ? SteadyRange(range, shot.range, shot.frames) : range;

  Scene scene{image.pixels, estimate.depth_m, shot.range, shot.picture};
  estimate.AddBars(image, shot.picture, shot.range.far_m);
  estimate.times.Finish(Stage::kTrack);
  return {std::move(estimate), std::move(scene), !change, !shot.key || shot.key->frames == 1};
}

}  // namespace fathom
