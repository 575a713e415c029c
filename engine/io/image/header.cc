#include "engine/io/image/header.h"

#include <algorithm>
#include <array>

#include <absl/strings/str_format.h>

#include "engine/io/image/camera_raw.h"
#include "engine/io/image/heif.h"
#include "engine/io/image/jpeg.h"
#include "engine/io/image/opencv.h"
#include "engine/io/image/png.h"
#include "engine/io/image/tiff.h"
#include "engine/io/image/webp.h"

namespace fathom {
namespace {

struct Format {
  std::string_view name;
  bool (*begins)(std::string_view);
  cv::Size2l (*size)(std::string_view);  // Returns an empty size if the header is damaged.
  absl::StatusOr<Raster> (*decode)(std::string_view, const DecodeOptions&);
  bool checks_size = false;  // True if `decode` checks the size, which saves a second parse.
};

constexpr auto kFormats = std::to_array<Format>({
    {"JPEG", IsJpeg, JpegSize, DecodeJpeg, true},
    {"PNG", IsPng, PngSize, DecodePng},
    {"WebP", IsWebp, WebpSize, DecodeWebp},
    {"HEIC or AVIF", IsHeif, HeifSize, DecodeHeif, true},
    {"TIFF", IsTiff, TiffSize, DecodeTiff},
    {"GIF", IsGif, GifSize, DecodeGif},
    {"BMP", IsBmp, BmpSize, DecodeBmp},
});

const Format* Find(std::string_view bytes) {
  const auto* found =
      std::ranges::find_if(kFormats, [&](const Format& format) { return format.begins(bytes); });
  return found == kFormats.end() ? nullptr : found;
}

}  // namespace

std::string_view FormatOf(std::string_view bytes) {
  const Format* format = Find(bytes);
  return format != nullptr ? format->name : "";
}

absl::StatusOr<Header> ReadHeader(std::string_view bytes) {
  if (IsCameraRaw(bytes)) {
    return absl::InvalidArgumentError(
        "a camera raw file, of which only a preview could be read; export it as JPEG or TIFF");
  }
  const Format* format = Find(bytes);
  if (format == nullptr)
    return absl::InvalidArgumentError("not a JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP image");
  const cv::Size2l size = format->size(bytes);
  Header header{format->name, size.width, size.height};
  if (header.width <= 0 || header.height <= 0) {
    return absl::InvalidArgumentError(absl::StrCat("damaged or truncated ", header.format));
  }
  return header;
}

absl::StatusOr<Raster> DecodeRaster(std::string_view bytes, const DecodeOptions& options) {
  const Format* format = Find(bytes);
  if (format == nullptr) return ReadHeader(bytes).status();
  if (!format->checks_size) {
    ASSIGN_OR_RETURN(const Header header, ReadHeader(bytes));
    RETURN_IF_ERROR(CheckPixelCount(header.width, header.height, options.max_pixels));
  }
  return format->decode(bytes, options);
}

absl::StatusOr<std::string_view> SanitiseForOpenCv(std::string_view bytes, int64_t max_pixels,
                                                   std::string& copy) {
  ASSIGN_OR_RETURN(const Header header, ReadHeader(bytes));
  RETURN_IF_ERROR(CheckPixelCount(header.width, header.height, max_pixels));
  if (!IsPng(bytes)) return bytes;
  ASSIGN_OR_RETURN(copy, EssentialPng(bytes));
  return copy;
}

absl::Status CheckPixelCount(int64_t width, int64_t height, int64_t max_pixels) {
  if (static_cast<double>(width) * height <= max_pixels) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the image is %dx%d, over the limit of %g megapixels", width, height, max_pixels / 1e6));
}

}  // namespace fathom
