#include "engine/io/image/png.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <absl/functional/function_ref.h>
#include <zlib.h>
#include <opencv2/imgcodecs.hpp>

#include "engine/base/bytes.h"
#include "engine/io/image/opencv.h"

namespace fathom {
namespace {

constexpr size_t kSignatureBytes = 8;
constexpr size_t kFramingBytes = 12;  // A chunk's length, type and CRC.
constexpr size_t kMaxProfileBytes = 4 << 20;

// Calls `visit` with the type and all the bytes of each chunk.
absl::Status ForEachChunk(std::string_view bytes,
                          absl::FunctionRef<void(std::string_view, std::string_view)> visit) {
  bytes.remove_prefix(std::min(bytes.size(), kSignatureBytes));
  while (bytes.size() >= kFramingBytes) {
    const size_t length = kFramingBytes + ReadUint32(bytes, 0, std::endian::big);
    if (length > bytes.size()) break;
    const std::string_view type = bytes.substr(4, 4);
    visit(type, bytes.substr(0, length));
    if (type == "IEND") return absl::OkStatus();
    bytes.remove_prefix(length);
  }
  return absl::InvalidArgumentError("damaged or truncated PNG");
}

// The chunk holds a name, a zero, a compression method and a zlib stream.
std::string InflateProfile(std::string_view chunk) {
  const size_t name = chunk.find('\0');
  if (name == std::string_view::npos || name + 2 > chunk.size()) return "";
  chunk.remove_prefix(name + 2);
  constexpr size_t kMaxRatio = 1032;  // This is deflate's highest compression ratio.
  std::string profile(std::min(kMaxProfileBytes, kMaxRatio * chunk.size()), '\0');
  uLongf size = profile.size();
  const int result = uncompress(reinterpret_cast<Bytef*>(profile.data()), &size,
                                reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  return profile.substr(0, result == Z_OK ? size : 0);
}

// The chunks take precedence in the order cICP, iCCP, sRGB, gAMA.
ColourSpace ColourOf(const std::map<std::string_view, std::string_view>& chunks, int bits) {
  ColourSpace space{.bits = bits};
  if (const std::string_view codes = chunks.at("cICP"); codes.size() == 4) {
    space.primaries = static_cast<uint8_t>(codes[0]);
    space.transfer = static_cast<uint8_t>(codes[1]);
    space.full_range = codes[3] != 0;
  } else if (!chunks.at("iCCP").empty()) {
    space.icc = InflateProfile(chunks.at("iCCP"));
  } else if (const uint32_t gamma = ReadUint32(chunks.at("gAMA"), 0, std::endian::big);
             gamma > 0 && chunks.at("sRGB").empty()) {
    space.gamma = 1e5 / gamma;
  }
  return space;
}

// Adds the alpha that OpenCV drops from a grey PNG. `key`, the tRNS chunk, holds the one grey level
// that is transparent, at the file's bit depth `file_bits`.
void AddKeyedAlpha(std::string_view key, int file_bits, Raster& raster) {
  const double opaque = (1 << raster.colour.bits) - 1;
  const int level = static_cast<uint8_t>(key[0]) << 8 | static_cast<uint8_t>(key[1]);
  cv::Mat alpha(raster.samples.size(), raster.samples.type(), opaque);
  alpha.setTo(0, raster.samples == level * opaque / ((1 << file_bits) - 1));
  cv::merge(std::vector{raster.samples, alpha}, raster.samples);
  raster.alpha = Alpha::kStraight;
}

}  // namespace

cv::Size2l PngSize(std::string_view bytes) {
  return {ReadUint32(bytes, 16, std::endian::big), ReadUint32(bytes, 20, std::endian::big)};
}

absl::StatusOr<std::string> EssentialPng(std::string_view bytes) {
  constexpr auto kEssential =
      std::to_array<std::string_view>({"IHDR", "PLTE", "tRNS", "IDAT", "IEND"});
  std::string essential(bytes.substr(0, kSignatureBytes));
  essential.reserve(bytes.size());
  RETURN_IF_ERROR(ForEachChunk(bytes, [&](std::string_view type, std::string_view chunk) {
    if (std::ranges::count(kEssential, type) > 0) essential += chunk;
  }));
  return essential;
}

absl::StatusOr<Raster> DecodePng(std::string_view bytes, const DecodeOptions& /*options*/) {
  std::map<std::string_view, std::string_view> chunks;
  for (const char* type : {"acTL", "cICP", "eXIf", "gAMA", "iCCP", "sRGB", "tRNS"}) chunks[type];
  RETURN_IF_ERROR(ForEachChunk(bytes, [&](std::string_view type, std::string_view chunk) {
    if (chunks.contains(type)) chunks[type] = chunk.substr(8, chunk.size() - kFramingBytes);
  }));
  ASSIGN_OR_RETURN(const std::string essential, EssentialPng(bytes));
  ASSIGN_OR_RETURN(Raster raster, DecodeWithOpenCv(essential, "PNG", cv::IMREAD_UNCHANGED));
  raster.colour = ColourOf(chunks, raster.colour.bits);
  raster.exif = ParseExif(chunks["eXIf"]);
  raster.frames =
      std::clamp<int64_t>(ReadUint32(chunks["acTL"], 0, std::endian::big), 1, INT32_MAX);
  constexpr size_t kBitDepthOffset = 24;
  if (raster.samples.channels() == 1 && chunks["tRNS"].size() == 2)
    AddKeyedAlpha(chunks["tRNS"], std::clamp<int>(essential.at(kBitDepthOffset), 1, 16), raster);
  return raster;
}

}  // namespace fathom
