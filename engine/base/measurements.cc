#include "engine/base/measurements.h"

#include <absl/strings/str_format.h>

#include "engine/base/shapes.h"

namespace fathom {
namespace {

constexpr float kMinMetres = 1e-4f;
constexpr float kMaxMetres = 1e5f;

absl::Status CheckMetres(std::string_view name, float metres) {
  return CheckRange(name, metres, kMinMetres, kMaxMetres);
}

absl::Status CheckCount(std::string_view name, size_t count, size_t limit) {
  if (count <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("there are ", count, " ", name, ", over the limit of ", limit));
}

absl::Status CheckInside(std::string_view name, cv::Point2f at, cv::Size size) {
  if (at.x >= -0.5 && at.x <= size.width - 0.5 && at.y >= -0.5 && at.y <= size.height - 0.5)
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s at %g,%g is outside the upright image, which is %dx%d", name, at.x, at.y,
                      size.width, size.height));
}

}  // namespace

absl::Status Measurements::Check() const {
  RETURN_IF_ERROR(CheckCount("pixels in the hint", depth_m.total(), kMaxHintPixels));
  RETURN_IF_ERROR(CheckCount("points", points.size(), kMaxMeasuredPoints));
  RETURN_IF_ERROR(CheckCount("lengths", lengths.size(), kMaxKnownLengths));
  if (!depth_m.empty() && !cv::checkRange(depth_m, true, nullptr, 0, kMaxMetres)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the hint's depths must be from 0, for no measurement, to ", kMaxMetres, " metres"));
  }
  for (const MeasuredPoint& point : points)
    RETURN_IF_ERROR(CheckMetres("a point's depth, in metres,", point.depth_m));
  for (const auto& [from, to, length_m] : lengths) {
    RETURN_IF_ERROR(CheckMetres("a length, in metres,", length_m));
    if (cv::norm(to - from) < 1) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "both ends of a length are at %g,%g; they must be at least a pixel apart", to.x, to.y));
    }
  }
  return CheckMetres("the camera's height, in metres,", camera_height_m.value_or(1));
}

absl::Status Measurements::CheckFits(cv::Size image_size) const {
  if (!depth_m.empty())
    RETURN_IF_ERROR(CheckSameShape("the hint", depth_m.size(), image_size, /*tolerance=*/0.03));
  for (const MeasuredPoint& point : points)
    RETURN_IF_ERROR(CheckInside("the point", point.at, image_size));
  for (const KnownLength& length : lengths) {
    for (const cv::Point2f end : {length.from, length.to})
      RETURN_IF_ERROR(CheckInside("the end of a length", end, image_size));
  }
  return absl::OkStatus();
}

Measurements Measurements::With(const Measurements& more) const {
  Measurements both = *this;
  if (!more.depth_m.empty()) both.depth_m = more.depth_m;
  both.points.insert(both.points.end(), more.points.begin(), more.points.end());
  both.lengths.insert(both.lengths.end(), more.lengths.begin(), more.lengths.end());
  if (more.camera_height_m) both.camera_height_m = more.camera_height_m;
  return both;
}

}  // namespace fathom
