#include "engine/io/image/original.h"

#include "engine/io/image/header.h"

namespace fathom {
namespace {

// A larger profile would not fit one segment of a JPEG.
bool IsSmallRgbProfile(std::string_view icc) {
  return icc.size() > 128 && icc.size() < 65'000 && icc.substr(16, 4) == "RGB ";
}

Original OriginalOf(const Raster& raster, int hdr_bits) {
  if (raster.samples.channels() != 3 || !raster.colour.full_range) return {};
  Original original{.colour = raster.colour};
  if (IsHdr(raster.colour.transfer)) {
    raster.samples.convertTo(original.pixels, CV_16U,
                             ((1 << hdr_bits) - 1.0) / ((1 << raster.colour.bits) - 1));
    original.colour.bits = hdr_bits;
    original.colour.icc.clear();
  } else if (raster.colour.bits == 8 && IsSmallRgbProfile(raster.colour.icc)) {
    original = {raster.samples, {raster.colour.icc}};
  } else {
    return {};
  }
  if (!raster.upright) original.pixels = raster.exif.Upright(original.pixels);
  return original;
}

}  // namespace

absl::StatusOr<Image> DecodeWithOriginal(std::string_view bytes, const DecodeOptions& options,
                                         int hdr_bits, Original& original) {
  if (bytes.empty()) return DecodeImage(bytes, options);
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<Image> {
    ASSIGN_OR_RETURN(Raster raster, DecodeRaster(bytes, options));
    original = OriginalOf(raster, hdr_bits);
    return RasterToImage(std::move(raster));
  });
}

}  // namespace fathom
