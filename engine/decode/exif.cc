#include "engine/decode/exif.h"

#include <memory>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <libexif/exif-data.h>

namespace fathom {
namespace {

// Zero where the tag is absent.
int ReadShort(ExifData& data, ExifIfd directory, ExifTag tag) {
  const ExifEntry* entry = exif_content_get_entry(data.ifd[directory], tag);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 0;
  return exif_get_short(entry->data, exif_data_get_byte_order(&data));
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
  const std::string prefixed = absl::StrCat(kExifPrefix, absl::StripPrefix(block, kExifPrefix));
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(prefixed.data()),
                              prefixed.size()),
      exif_data_unref);
  Exif exif;
  if (data == nullptr) return exif;
  const int orientation = ReadShort(*data, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
  if (orientation >= 1 && orientation <= 8) exif.orientation = orientation;
  exif.focal_length_35mm = ReadShort(*data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM);
  return exif;
}

}  // namespace fathom
