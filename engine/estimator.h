// One photograph in, depth in metres out. The server and the trainer both call this.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/backbone/sight.h"
#include "engine/base/stage_times.h"
#include "engine/decode/frame.h"
#include "engine/judge/trace.h"
#include "engine/judge/verdict.h"
#include "engine/method.h"
#include "engine/model/model.h"

namespace fathom {

inline constexpr int64_t kDefaultOutlinePixels = 1 << 20;
inline constexpr int64_t kMostOutlinePixels = 1 << 24;

struct EstimateOptions {
  std::optional<Method> method;       // By default, the best that the model holds.
  std::optional<double> fov_degrees;  // Across the upright image. By default, from EXIF.
  bool uncertainty = false;
  int64_t max_pixels = kDefaultMaxPixels;

  int64_t outline_pixels = kDefaultOutlinePixels;  // The most at which `accurate` follows outlines.

  // The image is a whole frame from the camera of training. A known field of view takes precedence.
  bool same_camera = false;
  // Presumes so only of an image that says nothing of its lens, in EXIF or by `fov_degrees`.
  bool presume_same_camera = false;
  // Tries registration however unlike the recording the image looks, as after a frame that
  // registered.
  bool expect_revisit = false;

  // For cross-validation and for measuring what each stage adds.
  SearchOptions search;
  const Stack* stack = nullptr;  // In place of the model's own.
  const Sight* sight = nullptr;  // In place of running the backbone.
  bool adaptation = true;
  bool registration = true;
  bool refinement = true;
};

// Each map covers the whole image, on a grid of its own.
struct Estimate {
  cv::Mat1f depth_m;  // Along the optical axis, finite and positive.
  // If asked for. Nine times in ten, the truth is within depth * exp(+-this).
  cv::Mat1f uncertainty;
  // Above 0.5 where a recorded place now differs. Empty if nothing does, or the place is new.
  cv::Mat1f changed;
  cv::Size image_size;   // Upright.
  int image_frames = 1;  // In its file, of which only the first is estimated.
  Method method;
  Verdict verdict;
  std::string lens_doubt;  // Why the image's EXIF was not trusted, if it was not.
  Trace trace;
  StageTimes times;

  // The verdict in words, for people.
  std::string Explanation() const;

  // Widens the maps of `picture`, a part of the image's pixels, to the whole image.
  void AddBars(const Image& image, cv::Rect picture, float bar_depth_m);
};

// The neighbours of `accurate`.
std::vector<Neighbour> SimilarByBackbone(const Model& model, const Signature& signature,
                                         SearchOptions options);

// Best last.
std::vector<Method> MethodsOf(const Model& model);

// The one that `options` name, or else the best.
Method MethodFor(const Model& model, const EstimateOptions& options);

// A bad field of view is INVALID_ARGUMENT, and a method that the model lacks is
// FAILED_PRECONDITION.
absl::Status CheckOptions(const Model& model, const EstimateOptions& options);

// How far an image may be reduced while it is decoded for these options.
DecodeOptions DecodingFor(const Model& model, const EstimateOptions& options);

// What lies between the image's bars. In a whole frame of a recorded place, a flat band along one
// side is no bar, but something that stands before the camera.
cv::Rect PictureOf(const Model& model, const Image& image, const EstimateOptions& options);

// Thread-safe. Checks the options, and a bad image is INVALID_ARGUMENT too.
absl::StatusOr<Estimate> EstimateDepth(const Model& model, std::string_view image,
                                       const EstimateOptions& options = {});

// The same from a decoded image, with options that have passed the check. The picture inside any
// bars is estimated, and the maps cover the bars too.
Estimate EstimateImage(const Model& model, const Image& image, const EstimateOptions& options,
                       StageTimes times = {});

// The same from a frame that has no bars.
Estimate EstimateFrame(const Model& model, const Frame& frame, const EstimateOptions& options,
                       const StageTimes& so_far = {});

}  // namespace fathom
