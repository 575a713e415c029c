#include "common/request_options.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "common/option_values.h"
#include "engine/dataset/depth_file.h"
#include "engine/io/camera/camera_file.h"
#include "engine/stream/depth_stream.h"
#include "proto/cameras.h"
#include "proto/evidence.h"

namespace fathom {
namespace {

using Request = v1::EstimateDepthRequest;
using Settings = v1::StreamSettings;
using Text = std::string_view;

constexpr Text kIntrinsicsForm = "FX,FY,CX,CY";
constexpr Text kPointForm = "X,Y,METRES";
constexpr Text kLengthForm = "X1,Y1,X2,Y2,METRES";
constexpr Text kSizeForm = "WIDTH,HEIGHT";
constexpr auto kPixelFormatNames = std::to_array<Text>({"rgb", "bgr", "rgba", "bgra", "grey"});

template <void (Request::*Set)(bool)>
absl::Status SetFlag(Text text, Settings& settings) {
  ASSIGN_OR_RETURN(const bool on, ParseFlag(text));
  (settings.mutable_each_frame()->*Set)(on);
  return absl::OkStatus();
}

absl::StatusOr<double> ParseUnits(Text text) {
  ASSIGN_OR_RETURN(const double units, ParseNumber(text));
  RETURN_IF_ERROR(CheckRange("it", units, kMinUnitsPerMetre, kMaxUnitsPerMetre));
  return units;
}

absl::Status SetCamera(const GivenCamera& camera, Settings& settings) {
  Request& request = *settings.mutable_each_frame();
  if (request.fov_degrees() != 0 || request.has_camera())
    return absl::InvalidArgumentError("give only one of fov, intrinsics and camera");
  RETURN_IF_ERROR(camera.Check());
  WriteCamera(camera, request);
  return absl::OkStatus();
}

absl::Status AddMeasured(const Measurements& measurements, Settings& settings) {
  RETURN_IF_ERROR(measurements.Check());
  AddEvidence(measurements, *settings.mutable_each_frame());
  return absl::OkStatus();
}

v1::Hint& HintOf(Settings& settings) {
  return *settings.mutable_each_frame()->mutable_evidence()->mutable_hint();
}

v1::Stereo& StereoOf(Settings& settings) {
  return *settings.mutable_each_frame()->mutable_stereo();
}

template <void (v1::Stereo::*Set)(bool)>
absl::Status SetStereoFlag(Text text, Settings& settings) {
  ASSIGN_OR_RETURN(const bool on, ParseFlag(text));
  (StereoOf(settings).*Set)(on);
  return absl::OkStatus();
}

std::vector<RequestOption> GeneralOptions() {
  constexpr int kBoth = kForDepth | kForStereo;
  return {
      {"method", kBoth, "NAME", "Default: the best that the model holds",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const int i, ParseChoice(text, kMethodNames));
         settings.mutable_each_frame()->set_method(kApiMethods.ToProto(static_cast<Method>(i)));
         return absl::OkStatus();
       },
       kMethodNames},
      {"quality", kBoth, "NAME",
       "Trades time for detail in accurate. Default: medium, or high for stereo of a photograph",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const int i, ParseChoice(text, kQualityNames));
         settings.mutable_each_frame()->set_quality(kApiQualities.ToProto(static_cast<Quality>(i)));
         return absl::OkStatus();
       },
       kQualityNames},
      {"fov", kBoth, "DEGREES", "Field of view across the upright image (default: from EXIF)",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double degrees, ParseNumber(text));
         return SetCamera({degrees}, settings);
       }},
      {"intrinsics", kBoth, kIntrinsicsForm, "Or the camera, in pixels of the upright image",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const auto k, ParseNumbers(text, kIntrinsicsForm));
         return SetCamera({.calibration = CameraCalibration{{k[0], k[1], k[2], k[3]}}}, settings);
       }},
      {"camera", kBoth, kFileForm, "Or a ROS or OpenCV calibration, with its distortion",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const CameraCalibration calibration, ParseCameraFile(text));
         return SetCamera({.calibration = calibration}, settings);
       }},
      {"same-camera", kBoth, "",
       "The image is a whole frame from the camera that the model was trained on",
       SetFlag<&Request::set_same_camera>},
      {"full-size", kBoth, "", "If false, results are shrunk to about 4 MiB. Default: true",
       SetFlag<&Request::set_full_size>},
      {"uncertainty", kForDepth, "", "Also ask for each pixel's uncertainty",
       SetFlag<&Request::set_uncertainty>},
      {"changed", kForDepth, "", "Also ask where a recorded place now differs",
       SetFlag<&Request::set_changed>},
      {"depth-scale", kForDepth, "UNITS_PER_METRE", "Units of png16 (default: 1000)",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double units, ParseUnits(text));
         settings.mutable_each_frame()->set_png16_units_per_metre(units);
         return absl::OkStatus();
       }},
  };
}

std::vector<RequestOption> EvidenceOptions() {
  constexpr int kAll = kForDepth | kForStereo | kForFrames;
  return {
      {"hint", kAll, kFileForm, "A map of measured depth, of any resolution and sparsity",
       [](Text text, Settings& settings) {
         HintOf(settings).set_file(text);
         return absl::OkStatus();
       }},
      {"hint-scale", kAll, "UNITS_PER_METRE",
       "Units of the hint (default: 1000 for integers, 1 for floats)",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double units, ParseUnits(text));
         HintOf(settings).set_units_per_metre(units);
         return absl::OkStatus();
       }},
      {"point",
       kAll,
       kPointForm,
       "The depth at a pixel; may be repeated",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const auto n, ParseNumbers(text, kPointForm));
         return AddMeasured({.points = {{cv::Point2d(n[0], n[1]), static_cast<float>(n[2])}}},
                            settings);
       },
       {},
       true},
      {"length",
       kAll,
       kLengthForm,
       "The distance between two pixels' surfaces; may be repeated",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const auto n, ParseNumbers(text, kLengthForm));
         const KnownLength length{cv::Point2d(n[0], n[1]), cv::Point2d(n[2], n[3]),
                                  static_cast<float>(n[4])};
         return AddMeasured({.lengths = {length}}, settings);
       },
       {},
       true},
      {"camera-height", kAll, "METRES", "The lens's height above flat ground",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double metres, ParseNumber(text));
         return AddMeasured({.camera_height_m = metres}, settings);
       }},
  };
}

std::vector<RequestOption> StereoAndStreamOptions() {
  return {
      {"layout", kForStereo, "NAME", "Default: sbs",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const int i, ParseChoice(text, kLayoutNames));
         StereoOf(settings).set_layout(kApiLayouts.ToProto(static_cast<Layout>(i)));
         return absl::OkStatus();
       },
       kLayoutNames},
      {"strength", kForStereo, "PERCENT",
       absl::StrCat("Parallax from near to far, in percent of the width (default: ",
                    StereoOptions().strength_percent, ")"),
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double percent, ParseNumber(text));
         StereoOf(settings).set_strength_percent(percent);
         return StereoOptions{.strength_percent = percent}.Check();
       }},
      {"convergence", kForStereo, "SHARE",
       absl::StrCat("What lies on the screen: 0 is the farthest, and 1 the nearest (default: ",
                    StereoOptions().convergence, ")"),
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double share, ParseNumber(text));
         StereoOf(settings).set_convergence(share);
         return StereoOptions{.convergence = share}.Check();
       }},
      {"depth", kForStereo, kFileForm, "The image's own depth map, in place of an estimate",
       [](Text text, Settings& settings) {
         StereoOf(settings).mutable_depth()->set_file(text);
         return absl::OkStatus();
       }},
      {"depth-scale", kForStereo, "UNITS_PER_METRE",
       "Units of that map (default: 1000 for integers, 1 for floats)",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double units, ParseUnits(text));
         StereoOf(settings).mutable_depth()->set_units_per_metre(units);
         return absl::OkStatus();
       }},
      {"depth-is-grey", kForStereo, "", "That map is inverse depth, as one of 8 bits is anyway",
       SetStereoFlag<&v1::Stereo::set_depth_is_grey>},
      {"sdr", kForStereo, "", "Tone-map HDR, even where the result could hold it",
       SetStereoFlag<&v1::Stereo::set_sdr>},
      {"key-interval", kForStreams, "FRAMES",
       absl::StrCat("Frames for each run of accurate's backbone (default: ",
                    StreamOptions().key_interval, ")"),
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double number, ParseNumber(text));
         ASSIGN_OR_RETURN(const int frames, WholeNumber(number));
         settings.set_key_interval(frames);
         return StreamOptions{.key_interval = frames}.Check();
       }},
      {"unsteady", kForStreams, "", "Do not smooth depth over time",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const bool on, ParseFlag(text));
         settings.set_unsteady(on);
         return absl::OkStatus();
       }},
  };
}

std::vector<RequestOption> RawPixelOptions() {
  return {
      {"pixels", kForRawPixels, kSizeForm, "The image is raw rows of this size, and not a file",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const auto size, ParseNumbers(text, kSizeForm));
         ASSIGN_OR_RETURN(const int width, WholeNumber(size[0]));
         ASSIGN_OR_RETURN(const int height, WholeNumber(size[1]));
         settings.mutable_each_frame()->mutable_pixels()->set_width(width);
         settings.mutable_each_frame()->mutable_pixels()->set_height(height);
         return absl::OkStatus();
       }},
      {"pixel-format", kForRawPixels, "NAME", "The channels of raw pixels (default: rgb)",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const int i, ParseChoice(text, kPixelFormatNames));
         settings.mutable_each_frame()->mutable_pixels()->set_format(
             kApiPixelFormats.ToProto(static_cast<PixelFormat>(i)));
         return absl::OkStatus();
       },
       kPixelFormatNames},
      {"row-bytes", kForRawPixels, "BYTES", "The stride of raw rows (default: no padding)",
       [](Text text, Settings& settings) {
         ASSIGN_OR_RETURN(const double number, ParseNumber(text));
         ASSIGN_OR_RETURN(const int bytes, WholeNumber(number));
         settings.mutable_each_frame()->mutable_pixels()->set_row_bytes(bytes);
         return absl::OkStatus();
       }},
  };
}

absl::Status UnknownOption(Text name, int uses) {
  std::vector<Text> known;
  for (const RequestOption& option : RequestOptions()) {
    if ((option.uses & uses) != 0) known.push_back(option.name);
  }
  return absl::InvalidArgumentError(absl::StrCat("this call has no option ", Quoted(name),
                                                 "; it has ", absl::StrJoin(known, ", ")));
}

}  // namespace

std::span<const RequestOption> RequestOptions() {
  static const std::vector<RequestOption> kOptions = [] {
    std::vector<RequestOption> all;
    for (const auto& group :
         {GeneralOptions(), EvidenceOptions(), StereoAndStreamOptions(), RawPixelOptions()})
      all.insert(all.end(), group.begin(), group.end());
    return all;
  }();
  return kOptions;
}

const RequestOption& RequestOptionNamed(std::string_view name) {
  return *std::ranges::find(RequestOptions(), name, &RequestOption::name);
}

std::string OptionName(std::string_view typed) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(typed), {{"_", "-"}});
}

absl::Status SetOptions(const NamedValues& options, int uses, v1::StreamSettings& settings) {
  std::set<Text> given;
  for (const auto& [typed, text] : options) {
    const auto option = std::ranges::find_if(
        RequestOptions(), [uses, name = OptionName(typed)](const RequestOption& row) {
          return row.name == name && (row.uses & uses) != 0;
        });
    if (option == RequestOptions().end()) return UnknownOption(typed, uses);
    if (!given.insert(option->name).second && !option->repeats)
      return absl::InvalidArgumentError(absl::StrCat(typed, " is given twice"));
    RETURN_IF_ERROR(About(typed, option->set(text, settings)));
  }
  // A program may well state its sensor's unit on a frame for which the sensor gave no map.
  if (settings.each_frame().has_stereo() && !given.contains("depth"))
    StereoOf(settings).clear_depth();
  if (given.contains("hint-scale") && !given.contains("hint")) {
    v1::Evidence& evidence = *settings.mutable_each_frame()->mutable_evidence();
    evidence.clear_hint();
    if (evidence.ByteSizeLong() == 0) settings.mutable_each_frame()->clear_evidence();
  }
  return absl::OkStatus();
}

}  // namespace fathom
