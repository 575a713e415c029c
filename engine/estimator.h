// Turns one photograph into depth in metres. photograph.cc decodes the image, and estimator.cc
// takes it through the stages.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/measurements.h"
#include "engine/base/stage_times.h"
#include "engine/io/image/image.h"
#include "engine/model/model.h"
#include "engine/stages/judge/verdict.h"

namespace fathom {

inline constexpr int64_t kDefaultOutlinePixels = 1 << 20;
inline constexpr int64_t kMaxOutlinePixels = 1 << 24;
inline constexpr int kMaxThreads = 1024;

struct EstimateOptions {
  std::optional<Method> method;       // The default is the best that the model holds.
  std::optional<double> fov_degrees;  // It spans the upright image. The default is from EXIF.
  Quality quality = Quality::kMedium;
  bool uncertainty = false;
  int64_t max_pixels = kDefaultMaxPixels;          // A larger image is refused.
  int64_t outline_pixels = kDefaultOutlinePixels;  // `accurate` draws outlines no more finely.

  // The image is a whole frame from the camera of training. A known field of view takes precedence.
  bool same_camera = false;
  // The same is presumed, but only of an image whose lens neither EXIF nor these options name.
  bool presume_same_camera = false;

  // This describes the lens in full, in place of `fov_degrees`.
  std::optional<CameraCalibration> calibration;
  Measurements measurements;

  // The estimate spreads over idle cores, while the process has at most this many threads on
  // estimates. The default is one for each CPU. The result is the same for any number.
  int threads = 0;

  GivenCamera camera() const { return {fov_degrees, calibration}; }
};

// Each map covers the whole image as it was given, on a grid of its own.
struct Estimate {
  cv::Mat1f depth_m;  // Depth is along the optical axis, and is finite and positive.
  // If this was asked for, the truth is within depth * exp(+-uncertainty) nine times in ten.
  cv::Mat1f uncertainty;
  // This is above 0.5 where a recorded place now differs. It is empty if nothing does.
  cv::Mat1f changed;
  cv::Size image_size;       // This is the upright size.
  cv::Rect content;          // This window of the upright image lies between any bars.
  Camera camera;             // This is the camera of that window. It may not be known().
  int image_frames = 1;      // The file has this many, and only the first was estimated.
  int registered_views = 0;  // This many training images show the very same place.
  Method method;
  Verdict verdict;
  std::string explanation;  // This is the verdict in words.
  EvidenceReport evidence;
  StageTimes times;
};

// Estimates an encoded image. A bad image or option is INVALID_ARGUMENT, and a method that the
// model lacks is FAILED_PRECONDITION. Any number of threads may call this at once.
absl::StatusOr<Estimate> EstimateDepth(const Model& model, std::string_view image,
                                       const EstimateOptions& options = {});

// The next four functions are the steps of EstimateDepth(), for callers that decode for
// themselves.

absl::Status CheckOptions(const Model& model, const EstimateOptions& options);

// Says how far a decoder may reduce an image without changing its estimate. An image with bars
// needs its full size, so that their edges are known to the pixel.
DecodeOptions DecodingFor(const Model& model, const EstimateOptions& options);

// Checks that the options' camera and measurements fit an upright image of this size.
absl::Status CheckFits(const EstimateOptions& options, cv::Size image_size);

// The options must have passed CheckOptions() and CheckFits(). The picture between any bars is
// estimated, and the maps cover the bars too. This throws if the file of a large model has been
// overwritten since it was loaded.
Estimate EstimateImage(const Model& model, const Image& image, const EstimateOptions& options,
                       StageTimes times = {});

}  // namespace fathom
