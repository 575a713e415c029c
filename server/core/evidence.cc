#include "server/core/evidence.h"

#include <algorithm>
#include <cstring>

#include "engine/dataset/depth_file.h"
#include "engine/io/formats/depth_header.h"

namespace fathom {
namespace {

// This covers a point or a length with its pointer and its allocator's overhead.
constexpr int64_t kPerMessage = 64;

absl::StatusOr<Header> HeaderOf(const v1::Hint& hint) {
  if (hint.has_file()) return ReadDepthHeader(hint.file());
  if (!hint.has_values()) return absl::InvalidArgumentError("it has neither file nor values");
  const v1::Map& map = hint.values();
  if (map.encoding() != v1::ENCODING_UNSPECIFIED && map.encoding() != v1::ENCODING_FLOAT32)
    return absl::InvalidArgumentError(
        "its values must be ENCODING_FLOAT32; send a PNG as its file");
  if (map.width() <= 0 || map.height() <= 0 ||
      map.data().size() != sizeof(float) * map.width() * map.height()) {
    return absl::InvalidArgumentError(absl::StrCat("its ", map.data().size(), " bytes are not ",
                                                   map.width(), "x", map.height(), " floats"));
  }
  return Header{"raw", map.width(), map.height()};
}

absl::StatusOr<std::optional<double>> UnitsOf(const v1::Hint& map) {
  if (map.units_per_metre() == 0) return std::nullopt;
  RETURN_IF_ERROR(
      CheckRange("units_per_metre", map.units_per_metre(), kMinUnitsPerMetre, kMaxUnitsPerMetre));
  return map.units_per_metre();
}

cv::Mat1f ValuesOf(const v1::Hint& map) {
  cv::Mat1f values(map.values().height(), map.values().width());
  std::memcpy(values.data, map.values().data().data(), values.total() * sizeof(float));
  return values;
}

absl::StatusOr<cv::Mat1f> ReadHint(const v1::Hint& hint) {
  ASSIGN_OR_RETURN(const std::optional<double> units, UnitsOf(hint));
  return hint.has_file() ? DecodeHint(hint.file(), units) : HintToMetres(ValuesOf(hint), units);
}

}  // namespace

int64_t SentBytes(const v1::Hint& map) { return map.file().size() + map.values().data().size(); }

int64_t SentBytes(const v1::Evidence& evidence) {
  return SentBytes(evidence.hint()) +
         kPerMessage * (int64_t{evidence.points_size()} + evidence.lengths_size());
}

absl::StatusOr<int64_t> BytesToUse(const v1::Hint& map, int64_t max_pixels) {
  // A file may hold four channels of floats, which are decoded, split and converted.
  constexpr int64_t kPerFilePixel = 36;
  constexpr int64_t kPerRawPixel = 12;
  ASSIGN_OR_RETURN(const Header header, HeaderOf(map));
  RETURN_IF_ERROR(CheckPixelCount(header.width, header.height, max_pixels));
  return header.width * header.height * (map.has_file() ? kPerFilePixel : kPerRawPixel);
}

absl::StatusOr<int64_t> BytesToUse(const v1::Evidence& evidence, int64_t max_pixels) {
  const int64_t listed = kPerMessage * evidence.points_size();
  if (!evidence.has_hint()) return listed;
  ASSIGN_OR_RETURN(
      const int64_t map,
      About("the hint", BytesToUse(evidence.hint(), std::min(max_pixels, kMaxHintPixels))));
  return listed + map;
}

absl::StatusOr<Scene> ReadOwnDepth(const v1::Stereo& stereo, const Image& image) {
  const v1::Hint& map = stereo.depth();
  ASSIGN_OR_RETURN(const std::optional<double> units, UnitsOf(map));
  const OwnDepthOptions options{units, stereo.depth_is_grey()};
  return map.has_file() ? SceneWithDepthFile(image, map.file(), options)
                        : SceneWithDepth(image, ValuesOf(map), options);
}

absl::StatusOr<Measurements> ReadEvidence(const v1::Evidence& evidence) {
  Measurements measurements;
  if (evidence.has_hint()) {
    ASSIGN_OR_RETURN(measurements.depth_m, About("the hint", ReadHint(evidence.hint())));
  }
  for (const v1::MeasuredPoint& point : evidence.points())
    measurements.points.push_back({{point.x(), point.y()}, point.depth_m()});
  for (const v1::KnownLength& length : evidence.lengths()) {
    measurements.lengths.push_back(
        {{length.x1(), length.y1()}, {length.x2(), length.y2()}, length.length_m()});
  }
  if (evidence.has_camera_height_m()) measurements.camera_height_m = evidence.camera_height_m();
  return measurements;
}

void FillEvidenceReport(const EvidenceReport& report, v1::EstimateDepthResponse& reply) {
  v1::EvidenceReport message;
  message.set_depths_used(report.depths_used);
  message.set_depths_dropped(report.depths_dropped);
  message.set_lengths_used(report.lengths_used);
  message.set_lengths_dropped(report.lengths_dropped);
  message.set_ground_used(report.ground_used);
  message.set_carried(report.carried);
  if (message.ByteSizeLong() > 0) *reply.mutable_evidence() = message;
}

}  // namespace fathom
