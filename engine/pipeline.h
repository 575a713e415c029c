// The estimator's inner interface, for streams, the trainer and measurements. It is not installed.
#pragma once

#include <optional>
#include <vector>

#include "engine/estimator.h"
#include "engine/model/parameters.h"
#include "engine/stages/judge/scale.h"
#include "engine/stages/rectify/rectifier.h"

namespace fathom {

// Replaces or skips parts of the pipeline.
struct Overrides {
  SearchOptions search;
  const Stack* stack = nullptr;                     // It stands in for the model's own.
  const BackboneOutput* backbone_output = nullptr;  // It stands in for running the backbone.
  bool expect_revisit = false;  // Registration is tried however unlike the recording the image is.
  bool adaptation = true;
  bool registration = true;
  bool refinement = true;
  bool uncertainty = false;  // It is wanted whatever the options say, to weigh measurements.
  bool error_cues = false;   // Trace::error_cues() is wanted even without the uncertainty.
};

// Holds what each stage produced, so that the trainer can fit the stages after it.
struct Trace {
  int comparisons = 0;
  std::vector<Neighbour> neighbours;
  Fusion fusion;
  std::optional<Level0> level0;  // `fast` has it, and `accurate` where it needs the cues.
  cv::Mat1f unregistered;        // This is the predicted log depth, corrected for the lens.
  Prior prior;                   // This is the same, with any registered views.
  cv::Mat1f log_depth;           // This is the refined result.
  DomainShift shift;

  ErrorCues error_cues() const {
    return {log_depth, unregistered, prior, fusion, level0, neighbours.front().similarity};
  }
};

struct TracedEstimate : Estimate {
  Trace trace;
};

// Returns the plan of the method that `options` name, or else of the model's best.
inline const Plan& PlanFor(const ModelParameters& model, const EstimateOptions& options) {
  return PlanOf(options.method.value_or(MethodsOf(model).back()));
}

// Estimates a rectified frame without bars. The frame's camera is final, so the options' is not
// read.
TracedEstimate EstimateFrame(const ModelParameters& model, const Frame& frame,
                             const EstimateOptions& options = {}, const Overrides& overrides = {},
                             const StageTimes& times = {});

// Returns the window between the image's bars. In a whole frame of a recorded place, a flat band
// along one side is an obstacle before the camera, and no bar.
cv::Rect PictureOf(const ModelParameters& model, const Image& image);

// Holds the picture between an image's bars, both as it was given and as the pipeline reads it.
struct Picture {
  Image whole;      // This has the bars, and the true camera.
  cv::Rect window;  // These pixels of `whole` lie between the bars.
  Image given;      // This is the window, with its true camera.
  Rectifier rectifier;
  Frame frame;  // This is the window, rectified.
};

Picture MakePicture(const Image& whole, cv::Rect window, const Rectifier& rectifier);
Picture MakePicture(const Image& whole, cv::Rect window);

struct CarriedEvidence;

// Takes an estimate of `picture.frame` back to `picture.given`, and sets its depth from
// `log_depth` and any evidence. Photographs and streams both end here, before their bars are put
// back.
void FinishPicture(const Picture& picture, const Measurements& measurements,
                   CarriedEvidence& carried, cv::Mat1f log_depth, TracedEstimate& estimate);

// Widens the maps of the window `picture` to the whole image.
void AddBars(const Image& image, cv::Rect picture, float bar_depth_m, Estimate& estimate);

}  // namespace fathom
