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

absl::StatusOr<cv::Mat1f> ReadHint(const v1::Hint& hint) {
  std::optional<double> units_per_metre;
  if (hint.units_per_metre() != 0) {
    RETURN_IF_ERROR(CheckRange("units_per_metre", hint.units_per_metre(), kMinUnitsPerMetre,
                               kMaxUnitsPerMetre));
    units_per_metre = hint.units_per_metre();
  }
  if (hint.has_file()) return DecodeHint(hint.file(), units_per_metre);
  cv::Mat1f values(hint.values().height(), hint.values().width());
  std::memcpy(values.data, hint.values().data().data(), values.total() * sizeof(float));
  return HintToMetres(values, units_per_metre);
}

}  // namespace

int64_t SentBytes(const v1::Evidence& evidence) {
  return evidence.hint().file().size() + evidence.hint().values().data().size() +
         kPerMessage * (int64_t{evidence.points_size()} + evidence.lengths_size());
}

absl::StatusOr<int64_t> BytesToUse(const v1::Evidence& evidence, int64_t max_pixels) {
  // A file may hold four channels of floats, which are decoded, split and converted.
  constexpr int64_t kPerFilePixel = 36;
  constexpr int64_t kPerRawPixel = 12;
  const int64_t listed = kPerMessage * evidence.points_size();
  if (!evidence.has_hint()) return listed;
  ASSIGN_OR_RETURN(const Header header, About("the hint", HeaderOf(evidence.hint())));
  RETURN_IF_ERROR(About("the hint", CheckPixelCount(header.width, header.height,
                                                    std::min(max_pixels, kMaxHintPixels))));
  return listed +
         header.width * header.height * (evidence.hint().has_file() ? kPerFilePixel : kPerRawPixel);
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
