#include "engine/own_depth.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <opencv2/imgproc.hpp>

#include "engine/dataset/depth_file.h"
#include "engine/io/formats/mark.h"
#include "engine/stages/refine/outlines.h"

namespace fathom {
namespace {

// A grey map has no metres. Any range serves, since parallax is linear in inverse depth.
constexpr ViewRange kGreyRange = {0.1f, 1};

absl::StatusOr<cv::Mat1f> GreyToDepth(const cv::Mat& values) {
  std::vector<cv::Mat> channels;
  cv::split(values, channels);
  cv::Mat1f grey;
  channels[0].convertTo(grey, CV_32F);
  // Lossy compression leaves a faint tint, but a colour map is not inverse depth in any channel.
  if (channels.size() >= 3 && cv::norm(channels[0], channels[2], cv::NORM_L1) >
                                  0.05 * cv::norm(grey, cv::NORM_L1) + 2.0 * grey.total()) {
    return absl::InvalidArgumentError("a colour picture, and neither distances nor a grey map");
  }
  if (values.depth() == CV_8U || values.depth() == CV_16U) {
    grey /= values.depth() == CV_8U ? 255 : 65535;
  } else {
    // Other networks write inverse depth in no particular unit.
    grey.setTo(0, ~(cv::abs(grey) < INFINITY));
    cv::normalize(grey, grey, 0, 1, cv::NORM_MINMAX);
  }
  const float black = 1 / kGreyRange.far_m;
  return cv::Mat1f(1 / (black + (1 / kGreyRange.near_m - black) * grey));
}

// Gives each run of zeros the depth of its farther end.
void FillAlongRows(cv::Mat1f& depth_m) {
  for (int y = 0; y < depth_m.rows; ++y) {
    float* const row = depth_m[y];
    float* const end = row + depth_m.cols;
    for (float* hole = std::find(row, end, 0.0f); hole != end;) {
      float* const after = std::find_if(hole, end, [](float depth) { return depth > 0; });
      std::fill(hole, after, std::max(hole == row ? 0 : hole[-1], after == end ? 0 : *after));
      hole = std::find(after, end, 0.0f);
    }
  }
}

// A tall hole that hangs from the top is sky. Most others are the shadows of nearer things.
cv::Mat1f WithoutHoles(cv::Mat1f depth_m, float far_m) {
  if (cv::countNonZero(depth_m) == depth_m.total()) return depth_m;
  cv::Mat1f columns = depth_m.t();
  for (int x = 0; x < columns.rows; ++x) {
    float* const ground =
        std::find_if(columns[x], columns[x] + columns.cols, [](float depth) { return depth > 0; });
    const int64_t sky = ground - columns[x];
    if (sky > columns.cols / 20 && sky < columns.cols) std::fill(columns[x], ground, far_m);
  }
  depth_m = columns.t();
  FillAlongRows(depth_m);
  columns = depth_m.t();
  FillAlongRows(columns);
  return columns.t();
}

// Enlarges a coarse map so that its steps fall on the image's edges.
cv::Mat1f SnapToEdges(const cv::Mat1f& depth_m, const cv::Mat3b& image) {
  constexpr int64_t kMaxPixels = 1 << 22;
  if (2 * depth_m.total() >= image.total()) return depth_m;
  cv::Mat1f snapped;
  cv::log(depth_m, snapped);
  cv::exp(EnlargeAlongEdges(snapped, image, kMaxPixels), snapped);
  return snapped;
}

}  // namespace

absl::StatusOr<Scene> SceneWithDepth(const Image& image, const cv::Mat& values,
                                     const OwnDepthOptions& options) {
  const bool grey = options.grey || (values.depth() == CV_8U && !options.units_per_metre);
  const absl::StatusOr<cv::Mat1f> read =
      grey ? GreyToDepth(values) : HintToMetres(values, options.units_per_metre);
  if (!read.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        absl::StrReplaceAll(read.status().message(), {{"--hint-scale", "--depth-scale"}}),
        grey ? "" : "; for inverse depth, give --depth-is-grey"));
  }
  if (!cv::hasNonZero(*read)) return absl::InvalidArgumentError("no pixel has a measurement");
  // Where its shape does not say otherwise, the map shows the image as a viewer does.
  Image upright = image;
  if (!image.exif.SwapsAxes() || read->cols == read->rows ||
      image.size().width == image.size().height)
    upright.exif = {};
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, AlignToImage(*read, upright));
  const ViewRange range = grey ? kGreyRange : RangeOf(depth_m);
  return Scene{.image = image.pixels,
               .depth_m = SnapToEdges(WithoutHoles(depth_m, range.far_m), image.pixels),
               .range = range,
               .exact = !grey && depth_m.cols >= image.pixels.cols};
}

absl::StatusOr<Scene> SceneWithDepthFile(const Image& image, std::string_view file,
                                         OwnDepthOptions options) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<Scene> {
    ASSIGN_OR_RETURN(const cv::Mat values, DecodeDepthValues(file));
    options.grey |= IsMarkedAsGrey(file);
    return SceneWithDepth(image, values, options);
  });
}

}  // namespace fathom
