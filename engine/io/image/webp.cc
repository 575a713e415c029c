#include "engine/io/image/webp.h"

#include <memory>

#include <webp/decode.h>
#include <webp/demux.h>

namespace fathom {
namespace {

// Returns an empty view if the file has no such chunk.
std::string_view Chunk(const WebPDemuxer* file, const char* name) {
  WebPChunkIterator found;
  if (WebPDemuxGetChunk(file, name, 1, &found) == 0) return {};
  const std::string_view bytes(reinterpret_cast<const char*>(found.chunk.bytes), found.chunk.size);
  WebPDemuxReleaseChunkIterator(&found);
  return bytes;
}

// Detects a file that an interrupted copy left filled with zeros, which decode without error. A
// uniform image ends in zeros too, but in only about one per 10,000 pixels.
bool IsZeroFilled(const WebPIterator& frame) {
  const std::string_view coded(reinterpret_cast<const char*>(frame.fragment.bytes),
                               frame.fragment.size);
  const int64_t zeros = coded.size() - 1 - coded.find_last_not_of('\0');
  return zeros > 64 + int64_t{frame.width} * frame.height / 2000;
}

}  // namespace

bool IsWebp(std::string_view bytes) {
  return bytes.starts_with("RIFF") && bytes.substr(0, 12).ends_with("WEBP");
}

cv::Size2l WebpSize(std::string_view bytes) {
  int width = 0;
  int height = 0;
  WebPGetInfo(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &width, &height);
  return {width, height};
}

absl::StatusOr<Raster> DecodeWebp(std::string_view bytes, const DecodeOptions& /*options*/) {
  const auto damaged = [] { return absl::InvalidArgumentError("damaged or truncated WebP"); };
  const WebPData data{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> file(WebPDemux(&data),
                                                                      WebPDemuxDelete);
  WebPIterator frame;
  if (file == nullptr || WebPDemuxGetFrame(file.get(), 1, &frame) == 0) return damaged();
  const std::unique_ptr<WebPIterator, decltype(&WebPDemuxReleaseIterator)> release(
      &frame, WebPDemuxReleaseIterator);
  // An animation's first frame may cover only a part of its canvas.
  const cv::Rect canvas({}, cv::Size(WebpSize(bytes)));
  const cv::Rect place(frame.x_offset, frame.y_offset, frame.width, frame.height);
  if (place.empty() || (place & canvas) != place) return damaged();
  if (IsZeroFilled(frame))
    return absl::InvalidArgumentError("damaged or truncated WebP: its end is filled with zeros");
  const bool clear = frame.has_alpha != 0 || place != canvas;
  Raster raster;
  raster.samples = cv::Mat::zeros(canvas.size(), clear ? CV_8UC4 : CV_8UC3);
  raster.alpha = clear ? Alpha::kStraight : Alpha::kNone;
  raster.exif = ParseExif(Chunk(file.get(), "EXIF"));
  raster.frames = frame.num_frames;
  raster.colour.icc = Chunk(file.get(), "ICCP");
  const cv::Mat part = raster.samples(place);
  const auto decode = clear ? WebPDecodeBGRAInto : WebPDecodeBGRInto;
  if (decode(frame.fragment.bytes, frame.fragment.size, part.data, part.dataend - part.data,
             part.step) == nullptr) {
    return damaged();
  }
  return raster;
}

}  // namespace fathom
