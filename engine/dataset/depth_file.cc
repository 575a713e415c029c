#include "engine/dataset/depth_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/base/bytes.h"
#include "engine/base/statistics.h"
#include "engine/dataset/layouts/make3d.h"
#include "engine/io/formats/depth_header.h"
#include "engine/io/formats/exr_reader.h"
#include "engine/io/formats/npy.h"
#include "engine/io/image/header.h"

namespace fathom {
namespace {

constexpr float kSaturated = 65535;
// Renderers write their far plane, 1e10, or the largest number of the type for the background.
constexpr float kFarPlane = 1e4;
constexpr float kLargestHalf = 65504;
constexpr float kNearestMedian = 0.02f;
constexpr float kFarthestMedian = 400;

// Renderers often save depth as three equal channels, perhaps with alpha.
absl::StatusOr<cv::Mat> SingleChannel(const cv::Mat& values) {
  std::vector<cv::Mat> channels;
  cv::split(values, channels);
  const auto same_as_first = [&](const cv::Mat& channel) {
    return std::equal(channel.datastart, channel.dataend, channels[0].datastart);
  };
  if (channels.size() >= 3 && !(same_as_first(channels[1]) && same_as_first(channels[2]))) {
    return absl::FailedPreconditionError(
        "a colour picture, not a map of distances; no --depth-scale undoes a colour map, so save "
        "the values themselves, as 16-bit or float");
  }
  return channels[0];
}

// Detects millimetres that were shifted left by three bits, which makes every depth under 8.2 m a
// multiple of 8. Unshifted sensor values are not all multiples of 8, and coarsely quantized depth
// has few distinct values, or steps of 16 or 40.
bool SeemsShifted(const cv::Mat1w& values) {
  const int stride = values.total() / 4096 | 1;
  std::set<uint16_t> distinct;
  int others = 0;
  for (size_t i = 0; i < values.total() && others < 200; i += stride) {
    const uint16_t value = values[0][i];
    if (value % 8 == 0) distinct.insert(value);
    others += value % 8 != 0 && value != kSaturated;
  }
  std::erase_if(distinct, [](int value) { return value % 16 == 0 || value % 5 == 0; });
  return others < 200 && distinct.size() >= std::max(32, others);
}

bool IsFloat(const cv::Mat& values) {
  return values.depth() == CV_16F || values.depth() == CV_32F || values.depth() == CV_64F;
}

double UsualUnits(const cv::Mat& values) { return IsFloat(values) ? 1 : 1000; }

// The result may have no measurement at all.
absl::StatusOr<cv::Mat1f> ToMetres(const cv::Mat& stored, std::optional<double> units_per_metre,
                                   bool rotated_bits = false) {
  ASSIGN_OR_RETURN(const cv::Mat values, SingleChannel(stored));
  if (values.depth() == CV_16U && rotated_bits) {
    for (uint16_t& value : cv::Mat1w(values)) value = std::rotr(value, 3);
  } else if (values.depth() == CV_16U && !units_per_metre && SeemsShifted(values)) {
    return absl::FailedPreconditionError(
        "its values are multiples of 8, as where SUN RGB-D or a Kinect moves millimetres up by "
        "three bits; if so, give --depth-scale 8000, and otherwise --depth-scale 1000");
  }
  // A scale at which 255 is under a metre must have been meant for 16-bit files.
  if (values.elemSize() == 1 && units_per_metre.value_or(1000) > 255) {
    return absl::FailedPreconditionError(
        "an 8-bit picture, which is too coarse for millimetres; save depth as 16-bit or float or, "
        "if its levels are proportional to distance, give the levels in a metre with "
        "--depth-scale");
  }
  const bool is_float = IsFloat(values);
  const float units = units_per_metre.value_or(UsualUnits(values));
  cv::Mat1f metres;
  values.convertTo(metres, CV_32F);
  const float largest = is_float ? kLargestHalf : kSaturated;
  // The loop has no branch, so that the compiler can vectorise it.
  std::for_each_n(metres[0], metres.total(), [=](float& value) {
    const int measured =
        (value > 0) & (value < kFarPlane * units) & (value != kSaturated) & (value != largest);
    value = std::bit_cast<float>(std::bit_cast<int32_t>(value / units) & -measured);
  });
  if (!cv::hasNonZero(metres)) return metres;
  const DepthRange range = MeasureRange(metres);
  const bool normalised =
      is_float && !units_per_metre && range.max_m == 1 && range.min_m < kNearestMedian;
  if (range.median_m < kNearestMedian || range.median_m > kFarthestMedian || normalised) {
    return absl::FailedPreconditionError(
        absl::StrFormat("its depth reads as %g to %g m, which is unlikely to be metres; give its "
                        "units with --depth-scale",
                        range.min_m, range.max_m));
  }
  return metres;
}

absl::Status ApplyMask(const fs::path& file, cv::Mat1f& depth_m) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadPairFile(file));
  ASSIGN_OR_RETURN(const cv::Mat values, About(file.string(), DecodeDepthValues(bytes)));
  cv::Mat mask;
  cv::extractChannel(values, mask, 0);
  cv::resize(mask == 0, mask, depth_m.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  depth_m.setTo(0, mask);
  return absl::OkStatus();
}

// `bytes` is the depth file's content, unless the layout has its own reader.
absl::StatusOr<PairDepth> DecodePairDepth(const PairFiles& files, std::string_view bytes,
                                          std::optional<double> given_units) {
  const bool matlab = IsMatFile(bytes) || Extension(files.depth) == ".mat";
  if (matlab) given_units = 1;  // Ignores a scale meant for another data set in the run.
  const auto values = [&] {
    if (files.read_depth) return files.read_depth();
    return matlab ? ReadMake3dDepth(files.depth) : DecodeDepthValues(bytes);
  };
  ASSIGN_OR_RETURN(const cv::Mat stored, values());
  const std::optional<double> units = given_units ? given_units : files.units_per_metre;
  ASSIGN_OR_RETURN(cv::Mat1f metres, ToMetres(stored, units, files.rotated_bits && !given_units));
  if (!files.mask.empty()) RETURN_IF_ERROR(ApplyMask(files.mask, metres));
  if (!cv::hasNonZero(metres)) return absl::InvalidArgumentError("no pixel has a measurement");
  return PairDepth{Turned(metres, files.quarter_turns), units.value_or(UsualUnits(stored))};
}

}  // namespace

absl::StatusOr<cv::Mat> DecodeDepthValues(std::string_view bytes) {
  if (bytes.empty()) return absl::InvalidArgumentError("the depth map is empty");
  if (IsNpy(bytes)) return DecodeNpy(bytes);
  if (IsExr(bytes)) {
    ASSIGN_OR_RETURN(const Header header, ReadDepthHeader(bytes));
    RETURN_IF_ERROR(CheckPixelCount(header.width, header.height, kDefaultMaxPixels));
    return DecodeExrDepth(bytes);
  }
  std::string copy;
  if (!FormatOf(bytes).empty()) {
    ASSIGN_OR_RETURN(bytes, SanitiseForOpenCv(bytes, kDefaultMaxPixels, copy));
  }
  cv::Mat values = cv::imdecode(AsBuffer(bytes), cv::IMREAD_UNCHANGED);
  if (values.empty()) {
    return absl::InvalidArgumentError(
        "damaged, or not a PNG, TIFF, PGM, EXR, PFM or npy depth map");
  }
  RETURN_IF_ERROR(CheckPixelCount(values.cols, values.rows, kDefaultMaxPixels));
  return values;
}

DepthRange MeasureRange(const cv::Mat1f& depth_m) {
  const int stride = depth_m.total() / 4096 + 1;  // A sample gives the median well enough.
  DepthRange range{.min_m = kFarPlane};
  std::vector<float> sample;
  for (int skip = 0; const float depth : std::span(depth_m[0], depth_m.total())) {
    if (depth == 0) continue;
    if (depth < range.min_m) [[unlikely]]
      range.min_m = depth;
    if (depth > range.max_m) [[unlikely]]
      range.max_m = depth;
    if (skip-- > 0) continue;
    sample.push_back(depth);
    skip = stride - 1;
  }
  range.median_m = Quantile(std::move(sample), 0.5);
  return range;
}

absl::StatusOr<cv::Mat1f> ReadDepth(const fs::path& path, std::optional<double> units_per_metre) {
  ASSIGN_OR_RETURN(const PairDepth depth, ReadPairDepth({.depth = path}, units_per_metre));
  return depth.metres;
}

absl::StatusOr<PairDepth> ReadPairDepth(const PairFiles& files,
                                        std::optional<double> units_per_metre) {
  std::string bytes;
  if (!files.read_depth) {
    ASSIGN_OR_RETURN(bytes, ReadPairFile(files.depth));
  }
  return About(files.DepthName(), CatchAs(absl::StatusCode::kInvalidArgument, [&] {
                 return DecodePairDepth(files, bytes, units_per_metre);
               }));
}

cv::Mat Turned(const cv::Mat& image, int quarter_turns) {
  if (quarter_turns == 0) return image;
  constexpr std::array kRotations = {cv::ROTATE_90_CLOCKWISE, cv::ROTATE_180,
                                     cv::ROTATE_90_COUNTERCLOCKWISE};
  cv::Mat turned;
  cv::rotate(image, turned, kRotations[quarter_turns - 1]);
  return turned;
}

absl::StatusOr<cv::Mat1f> HintToMetres(const cv::Mat& values,
                                       std::optional<double> units_per_metre) {
  absl::StatusOr<cv::Mat1f> metres = ToMetres(values, units_per_metre);
  if (metres.ok()) return metres;
  // The advice is the same as for a data set, but the flag has another name.
  return absl::InvalidArgumentError(
      absl::StrReplaceAll(metres.status().message(), {{"--depth-scale", "--hint-scale"}}));
}

absl::StatusOr<cv::Mat1f> DecodeHint(std::string_view bytes,
                                     std::optional<double> units_per_metre) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<cv::Mat1f> {
    ASSIGN_OR_RETURN(const cv::Mat values, DecodeDepthValues(bytes));
    return HintToMetres(values, units_per_metre);
  });
}

absl::StatusOr<cv::Mat1f> AlignToImage(const cv::Mat1f& depth, const Image& image) {
  if (image.exif.orientation == 1) {
    const double aspect = image.size().aspectRatio();
    if (std::abs(std::log(aspect)) < 0.1 ||
        std::abs(std::log(aspect * depth.size().aspectRatio())) > 0.05)
      return depth;
    return absl::InvalidArgumentError(absl::StrFormat(
        "the image is %dx%d and its depth map %dx%d, so one of them is turned on its side",
        image.size().width, image.size().height, depth.cols, depth.rows));
  }
  const auto is_square = [](cv::Size size) { return size.width == size.height; };
  if (!image.exif.SwapsAxes() || is_square(image.size()) || is_square(depth.size())) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the image has EXIF orientation ", image.exif.orientation,
        ", and nothing tells whether its depth map was turned too; save both upright"));
  }
  const bool upright = (depth.cols > depth.rows) == (image.size().width > image.size().height);
  return upright ? depth : cv::Mat1f(image.exif.Upright(depth));
}

}  // namespace fathom
