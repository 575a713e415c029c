#include "engine/dataset/depth_file.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgcodecs.hpp>

#include "engine/formats/buffer.h"
#include "engine/formats/npy.h"

namespace fathom {
namespace {

constexpr float kSaturated = 65535;

absl::StatusOr<cv::Mat> DecodeValues(std::string_view bytes) {
  if (bytes.empty()) return absl::InvalidArgumentError("the depth map is empty");
  if (IsNpy(bytes)) return DecodeNpy(bytes);
  cv::Mat values = cv::imdecode(AsBuffer(bytes), cv::IMREAD_UNCHANGED);
  if (values.empty()) {
    return absl::InvalidArgumentError("damaged, or not a PNG, TIFF, EXR, PFM or npy depth map");
  }
  return values;
}

// Renderers often save depth as three equal channels, perhaps with alpha.
absl::StatusOr<cv::Mat> SingleChannel(const cv::Mat& values) {
  std::vector<cv::Mat> channels;
  cv::split(values, channels);
  const auto same_as_first = [&](const cv::Mat& channel) {
    return std::equal(channel.datastart, channel.dataend, channels[0].datastart);
  };
  if (channels.size() >= 3 && !(same_as_first(channels[1]) && same_as_first(channels[2]))) {
    return absl::InvalidArgumentError("a colour picture, not a map of distances");
  }
  return channels[0];
}

absl::StatusOr<cv::Mat1f> DecodeDepth(std::string_view bytes,
                                      std::optional<double> units_per_metre) {
  ASSIGN_OR_RETURN(const cv::Mat stored, DecodeValues(bytes));
  ASSIGN_OR_RETURN(const cv::Mat values, SingleChannel(stored));
  if (values.elemSize() == 1) {
    return absl::InvalidArgumentError(
        "an 8-bit picture, which can't hold distances; save depth as 16-bit or float");
  }
  const bool is_float =
      values.depth() == CV_16F || values.depth() == CV_32F || values.depth() == CV_64F;
  const float units = units_per_metre.value_or(is_float ? 1 : 1000);
  cv::Mat1f metres;
  values.convertTo(metres, CV_32F);
  std::for_each(metres[0], metres[0] + metres.total(), [&](float& value) {
    value = std::isfinite(value) && value > 0 && value != kSaturated ? value / units : 0;
  });
  if (!cv::hasNonZero(metres)) return absl::InvalidArgumentError("no pixel has a measurement");
  return metres;
}

}  // namespace

absl::StatusOr<cv::Mat1f> ReadDepth(const fs::path& path, std::optional<double> units_per_metre) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  return About(path.string(), CatchAs(absl::StatusCode::kInvalidArgument,
                                      [&] { return DecodeDepth(bytes, units_per_metre); }));
}

absl::StatusOr<cv::Mat1f> AlignToImage(const cv::Mat1f& depth, const Image& image) {
  if (image.exif.orientation == 1) return depth;
  const auto is_square = [](cv::Size size) { return size.width == size.height; };
  if (!image.exif.SwapsAxes() || is_square(image.size) || is_square(depth.size())) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the image has EXIF orientation ", image.exif.orientation,
        ", and nothing tells whether its depth map was turned too; save both upright"));
  }
  const bool upright = (depth.cols > depth.rows) == (image.size.width > image.size.height);
  return upright ? depth : cv::Mat1f(image.exif.Upright(depth));
}

bool HasDepthExtension(const fs::path& path) {
  const std::string extension = Extension(path);
  return extension == ".exr" || extension == ".pfm" || extension == ".npy" || extension == ".pgm";
}

}  // namespace fathom
