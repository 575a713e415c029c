#include "engine/io/image/opencv.h"

#include <cstdlib>

#include <opencv2/imgcodecs.hpp>

#include "engine/base/bytes.h"

namespace fathom {
namespace {

// Returns 0 if the file ends before its trailer.
int CountGifFrames(std::string_view bytes) {
  const auto byte = [&](size_t at) -> uint8_t { return at < bytes.size() ? bytes[at] : 0; };
  const auto palette_bytes = [](int flags) { return (flags & 0x80) != 0 ? 6 << (flags & 7) : 0; };
  int frames = 0;
  size_t at = 13 + palette_bytes(byte(10));
  while (byte(at) == ',' || byte(at) == '!') {
    // An image's header or an extension's label comes before a chain of blocks.
    frames += byte(at) == ',';
    at += byte(at) == ',' ? 11 + palette_bytes(byte(at + 9)) : 2;
    while (byte(at) > 0) at += 1 + byte(at);
    ++at;
  }
  return byte(at) == ';' ? frames : 0;
}

}  // namespace

absl::StatusOr<Raster> DecodeWithOpenCv(std::string_view bytes, std::string_view format,
                                        int flags) {
  Raster raster{cv::imdecode(AsBuffer(bytes), flags)};
  if (raster.samples.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("damaged or truncated ", format, ", or its samples are not 8- or 16-bit"));
  }
  if (raster.samples.channels() == 4) raster.alpha = Alpha::kStraight;
  raster.colour.bits = 8 * raster.samples.elemSize1();
  return raster;
}

cv::Size2l BmpSize(std::string_view bytes) {
  const auto field = [&](int offset) -> int64_t {
    return static_cast<int32_t>(ReadUint32(bytes, offset, std::endian::little));
  };
  constexpr int kOs2HeaderBytes = 12;
  if (field(14) == kOs2HeaderBytes) return {field(18) & 0xffff, field(20) & 0xffff};
  return {field(18), std::abs(field(22))};  // A negative height means top-down rows.
}

absl::StatusOr<Raster> DecodeBmp(std::string_view bytes, const DecodeOptions& /*options*/) {
  const bool four_bytes = (ReadUint32(bytes, 28, std::endian::little) & 0xffff) == 32;
  ASSIGN_OR_RETURN(
      Raster raster,
      DecodeWithOpenCv(bytes, "BMP", four_bytes ? cv::IMREAD_UNCHANGED : cv::IMREAD_COLOR));
  return raster.alpha == Alpha::kNone ? raster : WithAlphaOrPadding(raster.samples);
}

cv::Size2l GifSize(std::string_view bytes) {
  const uint32_t both = ReadUint32(bytes, 6, std::endian::little);
  return {both & 0xffff, both >> 16};
}

absl::StatusOr<Raster> DecodeGif(std::string_view bytes, const DecodeOptions& /*options*/) {
  const int frames = CountGifFrames(bytes);
  if (frames == 0) return absl::InvalidArgumentError("damaged or truncated GIF");
  ASSIGN_OR_RETURN(Raster raster, DecodeWithOpenCv(bytes, "GIF", cv::IMREAD_UNCHANGED));
  raster.frames = frames;
  return raster;
}

}  // namespace fathom
