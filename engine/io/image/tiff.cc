#include "engine/io/image/tiff.h"

#include <algorithm>
#include <memory>
#include <set>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <tiffio.h>
#include <opencv2/imgcodecs.hpp>

#include "engine/io/image/opencv.h"

namespace fathom {
namespace {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

struct TiffSource {
  std::string_view bytes;
  uint64_t position = 0;
};

// Returns null if the file is damaged. `from` must outlive the result.
Tiff OpenTiff(TiffSource& from) {
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  const absl::Cleanup free_options = [options] { TIFFOpenOptionsFree(options); };
  const auto silent = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  TIFFOpenOptionsSetErrorHandlerExtR(options, silent, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options, silent, nullptr);
  const auto read = [](thandle_t handle, void* to, tmsize_t size) -> tmsize_t {
    auto& source = *static_cast<TiffSource*>(handle);
    if (source.position >= source.bytes.size()) return 0;
    const size_t copied = source.bytes.copy(static_cast<char*>(to), size, source.position);
    source.position += copied;
    return copied;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
    auto& source = *static_cast<TiffSource*>(handle);
    if (whence == SEEK_CUR) offset += source.position;
    if (whence == SEEK_END) offset += source.bytes.size();
    return source.position = offset;
  };
  const auto size = [](thandle_t handle) -> toff_t {
    return static_cast<TiffSource*>(handle)->bytes.size();
  };
  return {TIFFClientOpenExt(
              "image", "r", &from, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; },
              seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options),
          TIFFClose};
}

uint32_t Field(TIFF* tiff, uint32_t tag) {
  uint32_t value = 0;
  TIFFGetField(tiff, tag, &value);
  return value;
}

int ShortField(TIFF* tiff, uint32_t tag) {
  uint16_t value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

// Checks that every strip or tile lies within the file, and that tiles are not oversized. OpenCV
// would silently skip a missing strip, and allocate a whole tile however small the image is.
bool HasValidStrips(TIFF* tiff, cv::Size2l size, uint64_t file_bytes) {
  const double tile = 1.0 * Field(tiff, TIFFTAG_TILEWIDTH) * Field(tiff, TIFFTAG_TILELENGTH);
  const uint32_t pieces = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  if (tile > std::max(2.0 * size.width * size.height, 2048.0 * 2048) || pieces > file_bytes)
    return false;
  for (uint32_t i = 0; i < pieces; ++i) {
    const uint64_t start = TIFFGetStrileOffset(tiff, i);
    if (start > file_bytes || TIFFGetStrileByteCount(tiff, i) > file_bytes - start) return false;
  }
  return true;
}

// Counts the images that are not previews or masks of another image.
int CountPages(std::string_view bytes) {
  constexpr int kMaxDirectories = 4096;
  int pages = 0;
  std::set<uint64_t> seen;  // A damaged chain of directories can form a cycle.
  for (TiffDirectory page(bytes);
       !page.empty() && seen.size() < kMaxDirectories && seen.insert(page.offset()).second;
       page = page.Next()) {
    const double kind = page.Number(TIFFTAG_SUBFILETYPE);
    pages += kind == 0 || kind == FILETYPE_PAGE;
  }
  return std::max(pages, 1);
}

Alpha AlphaOf(TIFF* tiff) {
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  if (count == 0 || kinds[0] == EXTRASAMPLE_UNSPECIFIED) return Alpha::kNone;
  return kinds[0] == EXTRASAMPLE_ASSOCALPHA ? Alpha::kPremultiplied : Alpha::kStraight;
}

// Maps each colour or alpha sample of a TIFF pixel to its channel in a Raster. Returns an empty
// list unless the samples are plain grey, RGB or CMYK, in 8 or 16 bits.
std::vector<int> ChannelsOf(TIFF* tiff) {
  const int bits = ShortField(tiff, TIFFTAG_BITSPERSAMPLE);
  const int photometric = ShortField(tiff, TIFFTAG_PHOTOMETRIC);
  const int samples = ShortField(tiff, TIFFTAG_SAMPLESPERPIXEL);
  std::vector<int> channels;
  if (photometric == PHOTOMETRIC_MINISBLACK) channels = {0};
  if (photometric == PHOTOMETRIC_RGB) channels = {2, 1, 0};
  if (photometric == PHOTOMETRIC_SEPARATED) channels = {0, 1, 2, 3};
  if (channels.empty()) return {};
  if (AlphaOf(tiff) != Alpha::kNone) channels.push_back(channels.size());
  constexpr int kMaxSamples = 8;
  const bool plain = (bits == 8 || bits == 16) && samples >= channels.size() &&
                     samples <= kMaxSamples &&
                     ShortField(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_UINT;
  return plain ? channels : std::vector<int>();
}

// Returns an empty matrix if a strip or a tile is damaged. OpenCV is not used here, because it
// drops the alpha of grey images, and premultiplies only some colour images.
cv::Mat ReadSamples(TIFF* tiff, const std::vector<int>& channels) {
  const cv::Rect whole(0, 0, Field(tiff, TIFFTAG_IMAGEWIDTH), Field(tiff, TIFFTAG_IMAGELENGTH));
  const int depth = ShortField(tiff, TIFFTAG_BITSPERSAMPLE) == 8 ? CV_8U : CV_16U;
  const bool planar = ShortField(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const bool tiled = TIFFIsTiled(tiff) != 0;
  cv::Mat samples(whole.size(), CV_MAKETYPE(depth, static_cast<int>(channels.size())));
  // Strips are read a row at a time, since a single one may hold the whole image.
  cv::Mat piece(tiled ? Field(tiff, TIFFTAG_TILELENGTH) : 1,
                tiled ? Field(tiff, TIFFTAG_TILEWIDTH) : whole.width,
                CV_MAKETYPE(depth, planar ? 1 : ShortField(tiff, TIFFTAG_SAMPLESPERPIXEL)));
  if (piece.empty() ||
      (tiled ? TIFFTileSize64(tiff) : TIFFScanlineSize64(tiff)) != piece.rows * piece.step) {
    return {};
  }
  const auto read_plane = [&](int plane, const std::vector<int>& from_to) {
    for (int y = 0; y < whole.height; y += piece.rows) {
      for (int x = 0; x < whole.width; x += piece.cols) {
        if ((tiled ? TIFFReadTile(tiff, piece.data, x, y, 0, plane)
                   : TIFFReadScanline(tiff, piece.data, y, plane)) < 0) {
          return false;
        }
        cv::Mat to = samples(cv::Rect({x, y}, piece.size()) & whole);
        const cv::Mat from = piece({{}, to.size()});
        cv::mixChannels(&from, 1, &to, 1, from_to.data(), from_to.size() / 2);
      }
    }
    return true;
  };
  std::vector<int> interleaved;
  for (int sample = 0; sample < channels.size(); ++sample) {
    if (planar && !read_plane(sample, {0, channels[sample]})) return {};
    interleaved.insert(interleaved.end(), {sample, channels[sample]});
  }
  return planar || read_plane(0, interleaved) ? samples : cv::Mat();
}

absl::StatusOr<Raster> ReadPixels(TIFF* tiff, std::string_view bytes) {
  if (std::vector<int> channels = ChannelsOf(tiff); !channels.empty()) {
    // OpenCV writes alpha without the tag that declares it.
    const bool undeclared = channels.size() == 3 &&
                            ShortField(tiff, TIFFTAG_SAMPLESPERPIXEL) == 4 &&
                            TiffDirectory(bytes).Bytes(TIFFTAG_EXTRASAMPLES).empty();
    if (undeclared) channels.push_back(3);
    Raster raster{ReadSamples(tiff, channels), undeclared ? Alpha::kStraight : AlphaOf(tiff)};
    if (undeclared && raster.samples.type() == CV_8UC4) raster = WithAlphaOrPadding(raster.samples);
    if (raster.samples.empty()) return absl::InvalidArgumentError("damaged or truncated TIFF");
    raster.colour.bits = 8 * raster.samples.elemSize1();
    return raster;
  }
  if (AlphaOf(tiff) != Alpha::kNone) {
    return absl::InvalidArgumentError(
        "a TIFF with transparency is read only as 8- or 16-bit grey, RGB or CMYK");
  }
  // OpenCV handles palettes, YCbCr, Lab and packed bits, and applies the orientation itself.
  ASSIGN_OR_RETURN(
      Raster raster,
      DecodeWithOpenCv(bytes, "TIFF", cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION));
  raster.upright = true;
  return raster;
}

}  // namespace

cv::Size2l TiffSize(std::string_view bytes) {
  TiffSource source{bytes};
  const Tiff tiff = OpenTiff(source);
  if (tiff == nullptr) return {};
  const cv::Size2l size(Field(tiff.get(), TIFFTAG_IMAGEWIDTH),
                        Field(tiff.get(), TIFFTAG_IMAGELENGTH));
  return HasValidStrips(tiff.get(), size, bytes.size()) ? size : cv::Size2l();
}

absl::StatusOr<Raster> DecodeTiff(std::string_view bytes, const DecodeOptions& /*options*/) {
  TiffSource source{bytes};
  const Tiff tiff = OpenTiff(source);
  if (tiff == nullptr) return absl::InvalidArgumentError("damaged or truncated TIFF");
  const TiffDirectory first(bytes);
  if (first.Number(TIFFTAG_SUBFILETYPE) == FILETYPE_REDUCEDIMAGE && !first.Next().empty())
    return absl::InvalidArgumentError("the TIFF begins with a preview; save its full image alone");
  ASSIGN_OR_RETURN(Raster raster, ReadPixels(tiff.get(), bytes));
  raster.colour.icc = first.Bytes(TIFFTAG_ICCPROFILE);
  raster.exif = ParseExif(bytes);
  raster.frames = CountPages(bytes);
  return raster;
}

}  // namespace fathom
