#include "engine/io/image/exif.h"

#include <algorithm>

#include <absl/strings/strip.h>
#include <tiff.h>

#include "engine/io/image/tiff_directory.h"

namespace fathom {
namespace {

// Inches are the default. Codes 4 and 5 are from TIFF/EP.
double MillimetresIn(double resolution_unit) {
  if (resolution_unit == 0 || resolution_unit == RESUNIT_INCH) return 25.4;
  if (resolution_unit == RESUNIT_CENTIMETER) return 10;
  if (resolution_unit == 4) return 1;
  return resolution_unit == 5 ? 0.001 : 0;
}

}  // namespace

cv::Mat Exif::Upright(const cv::Mat& stored) const {
  cv::Mat upright = SwapsAxes() ? cv::Mat(stored.t()) : stored;
  // After any transposition, orientations 5 to 8 need the same flips as 1 to 4.
  constexpr std::array kFlipCodes = {1, -1, 0};
  const int flip = (orientation - 1) % 4;
  if (flip == 0) return upright;
  cv::Mat flipped;
  cv::flip(upright, flipped, kFlipCodes[flip - 1]);
  return flipped;
}

Exif ParseExif(std::string_view block) {
  const TiffDirectory main(absl::StripPrefix(block, kExifPrefix));
  const TiffDirectory camera = main.Child(TIFFTAG_EXIFIFD);
  // Some writers put the camera's tags in the main directory.
  const auto number = [&](uint16_t tag) { return std::max(camera.Number(tag), main.Number(tag)); };
  Exif exif;
  const double orientation = main.Number(TIFFTAG_ORIENTATION);
  if (orientation >= 1 && orientation <= 8) exif.orientation = orientation;
  exif.focal_length_35mm = std::min<double>(number(EXIFTAG_FOCALLENGTHIN35MMFILM), UINT16_MAX);
  if (const double unit = MillimetresIn(number(EXIFTAG_FOCALPLANERESOLUTIONUNIT)); unit > 0)
    exif.focal_pixels = number(EXIFTAG_FOCALLENGTH) * number(EXIFTAG_FOCALPLANEXRESOLUTION) / unit;
  exif.digital_zoom = number(EXIFTAG_DIGITALZOOMRATIO);
  const std::string_view taken = camera.Bytes(EXIFTAG_DATETIMEORIGINAL);
  const std::string_view changed = main.Bytes(TIFFTAG_DATETIME);
  exif.taken = taken.substr(0, 19);
  exif.taken_zone = camera.Bytes(EXIFTAG_OFFSETTIMEORIGINAL).substr(0, 6);
  exif.edited = !taken.empty() && !changed.empty() && taken != changed;
  exif.sizes = {cv::Size2d(main.Number(TIFFTAG_IMAGEWIDTH), main.Number(TIFFTAG_IMAGELENGTH)),
                cv::Size2d(number(EXIFTAG_PIXELXDIMENSION), number(EXIFTAG_PIXELYDIMENSION))};
  return exif;
}

std::string CaptureTimeBlock(const Exif& exif) {
  if (exif.taken.size() != 19) return "";
  std::string block("II*\0\x08\0\0\0", 8);
  const auto add = [&](uint32_t value, int bytes) {
    for (int i = 0; i < bytes; ++i) block += static_cast<char>(value >> 8 * i);
  };
  const auto add_entry = [&](int tag, int type, int count, int offset) {
    add(tag, 2);
    add(type, 2);
    add(count, 4);
    add(offset, 4);
  };
  // A directory is a count, its entries, and the offset of the next directory.
  constexpr int kMainEnd = 8 + 2 + 12 + 4;
  add(1, 2);
  add_entry(TIFFTAG_EXIFIFD, TIFF_LONG, 1, kMainEnd);
  add(0, 4);
  const int entries = exif.taken_zone.size() == 6 ? 2 : 1;
  const int values = kMainEnd + 2 + 12 * entries + 4;
  add(entries, 2);
  add_entry(EXIFTAG_DATETIMEORIGINAL, TIFF_ASCII, 20, values);
  if (entries == 2) add_entry(EXIFTAG_OFFSETTIMEORIGINAL, TIFF_ASCII, 7, values + 20);
  add(0, 4);
  return block + exif.taken + '\0' + exif.taken_zone + '\0';
}

}  // namespace fathom
