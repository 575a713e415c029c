#include "engine/io/image/heif.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <libheif/heif.h>
#include <libheif/heif_items.h>
#include <libheif/heif_properties.h>
#include <opencv2/imgproc.hpp>

#include "engine/base/bytes.h"
#include "engine/io/image/header.h"

namespace fathom {
namespace {

absl::Status Check(const heif_error& error) {
  if (error.code == heif_error_Ok) return absl::OkStatus();
  std::string_view kind = "damaged or truncated";
  if (error.code == heif_error_Unsupported_feature) kind = "an unsupported kind of";
  if (error.subcode == heif_suberror_Security_limit_exceeded) kind = "an over-large";
  return absl::InvalidArgumentError(
      absl::StrCat(kind, " HEIC or AVIF: ", absl::StripAsciiWhitespace(error.message)));
}

// Counts the frames of an image sequence, which libheif does not read, or returns 0 if there is
// none. The count is in the first sample size table (stsz) of the movie box (moov).
int CountSequenceFrames(std::string_view bytes) {
  while (bytes.size() >= 8) {
    const std::string_view box = bytes.substr(0, ReadUint32(bytes, 0, std::endian::big));
    if (box.size() < 8) break;
    if (const size_t table = box.substr(4, 4) == "moov" ? box.find("stsz") : box.size();
        table < box.size()) {
      return std::min<int64_t>(ReadUint32(box, table + 12, std::endian::big), INT32_MAX);
    }
    bytes.remove_prefix(box.size());
  }
  return 0;
}

void ReadCodes(heif_color_profile_nclx* codes, ColourSpace& space) {
  space.primaries = codes->color_primaries;
  space.transfer = codes->transfer_characteristics;
  heif_nclx_color_profile_free(codes);
}

class HeifFile {
 public:
  ~HeifFile() {
    if (primary_ != nullptr) heif_image_handle_release(primary_);
    heif_context_free(context_);
  }

  absl::Status Open(std::string_view bytes) {
    // The defaults are too low for the tiles and the pixels of a phone's largest photographs.
    heif_security_limits& limits = *heif_context_get_security_limits(context_);
    limits.max_items = 4096;
    limits.max_memory_block_size = INT32_MAX;
    RETURN_IF_ERROR(Check(
        heif_context_read_from_memory_without_copy(context_, bytes.data(), bytes.size(), nullptr)));
    return Check(heif_context_get_primary_image_handle(context_, &primary_));
  }

  // Returns the stored size, which is larger than the displayed size if the image is cropped.
  cv::Size size() const {
    return {heif_image_handle_get_ispe_width(primary_),
            heif_image_handle_get_ispe_height(primary_)};
  }

  Exif ReadExif() const {
    heif_item_id id = 0;
    if (heif_image_handle_get_list_of_metadata_block_IDs(primary_, "Exif", &id, 1) == 0) return {};
    std::string block(heif_image_handle_get_metadata_size(primary_, id), '\0');
    if (!Check(heif_image_handle_get_metadata(primary_, id, block.data())).ok()) return {};
    const size_t start = size_t{4} + ReadUint32(block, 0, std::endian::big);
    return start < block.size() ? ParseExif(std::string_view(block).substr(start)) : Exif();
  }

  // Returns the rotation and mirroring that libheif applies, as an EXIF orientation, or nullopt if
  // the container specifies neither.
  std::optional<int> Orientation() const {
    const heif_item_id item = heif_image_handle_get_item_id(primary_);
    std::array<heif_property_id, 8> ids{};
    const int count =
        heif_item_get_transformation_properties(context_, item, ids.data(), ids.size());
    const cv::Mat corners = cv::Mat1b({2, 2}, {1, 2, 3, 4});
    cv::Mat turned;
    for (int i = 0; i < count; ++i) {
      const heif_item_property_type type = heif_item_get_property_type(context_, item, ids[i]);
      Exif step;
      if (type == heif_item_property_type_transform_rotation) {
        constexpr std::array kByQuarters = {1, 8, 3, 6};
        step.orientation = kByQuarters.at(
            heif_item_get_property_transform_rotation_ccw(context_, item, ids[i]) / 90);
      } else if (type == heif_item_property_type_transform_mirror) {
        step.orientation = heif_item_get_property_transform_mirror(context_, item, ids[i]) ==
                                   heif_transform_mirror_direction_horizontal
                               ? 2
                               : 4;
      } else {
        continue;
      }
      turned = step.Upright(turned.empty() ? corners : turned);
    }
    for (int orientation = 1; orientation <= 8 && !turned.empty(); ++orientation) {
      if (cv::norm(Exif{orientation}.Upright(corners), turned) == 0) return orientation;
    }
    return std::nullopt;
  }

  ColourSpace DeclaredColour() const {
    ColourSpace space;
    heif_color_profile_nclx* codes = nullptr;
    if (heif_image_handle_get_nclx_color_profile(primary_, &codes).code == heif_error_Ok)
      ReadCodes(codes, space);
    return space;
  }

  int images() const { return heif_context_get_number_of_top_level_images(context_); }

  // Detects data that an interrupted copy left filled with zeros, which both codecs decode without
  // error. Valid HEVC escapes every run of zeros, and valid AV1 ends with a set bit.
  absl::Status CheckCodedData(int64_t file_bytes) const {
    const std::string zeros(32, '\0');
    std::vector<heif_item_id> items(heif_context_get_number_of_items(context_));
    heif_context_get_list_of_item_IDs(context_, items.data(), items.size());
    int64_t budget = file_bytes + (64 << 20);  // Items may share their bytes.
    for (const heif_item_id item : items) {
      const uint32_t type = heif_item_get_item_type(context_, item);
      const bool hevc = type == heif_fourcc('h', 'v', 'c', '1');
      if (!hevc && type != heif_fourcc('a', 'v', '0', '1')) continue;
      uint8_t* data = nullptr;
      size_t size = 0;
      RETURN_IF_ERROR(Check(heif_item_get_item_data(context_, item, nullptr, &data, &size)));
      const std::string_view coded(reinterpret_cast<const char*>(data), size);
      const bool zeroed = hevc ? absl::StrContains(coded, zeros) : coded.ends_with(zeros);
      heif_release_item_data(context_, &data);
      budget -= size;
      if (zeroed || budget < 0) {
        return absl::InvalidArgumentError(
            absl::StrCat("damaged or truncated HEIC or AVIF: ",
                         zeroed ? "a part of it is filled with zeros" : "its parts overlap"));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Raster> Decode(int64_t max_pixels) {
    // This limit catches tiles and coded frames that are larger than the header declared. It has a
    // margin, because coded sizes are rounded up.
    heif_context_get_security_limits(context_)->max_image_size_pixels = 2 * max_pixels + (1 << 20);
    heif_context_set_max_decoding_threads(context_, 0);
    const bool deep = heif_image_handle_get_luma_bits_per_pixel(primary_) > 8;
    const bool alpha = heif_image_handle_has_alpha_channel(primary_) != 0;
    constexpr std::array kChromas = {heif_chroma_interleaved_RGB, heif_chroma_interleaved_RGBA,
                                     heif_chroma_interleaved_RRGGBB_LE,
                                     heif_chroma_interleaved_RRGGBBAA_LE};
    heif_image* decoded = nullptr;
    RETURN_IF_ERROR(Check(heif_decode_image(primary_, &decoded, heif_colorspace_RGB,
                                            kChromas[2 * deep + alpha], nullptr)));
    const std::unique_ptr<heif_image, decltype(&heif_image_release)> image(decoded,
                                                                           heif_image_release);
    int step = 0;
    uint8_t* rgb = heif_image_get_plane(decoded, heif_channel_interleaved, &step);
    Raster raster{.colour = ColourOf(decoded)};
    if (alpha) {
      raster.alpha = heif_image_handle_is_premultiplied_alpha(primary_) != 0 ? Alpha::kPremultiplied
                                                                             : Alpha::kStraight;
    }
    cv::cvtColor(
        cv::Mat(heif_image_get_primary_height(decoded), heif_image_get_primary_width(decoded),
                CV_MAKETYPE(deep ? CV_16U : CV_8U, 3 + alpha), rgb, step),
        raster.samples, alpha ? cv::COLOR_RGBA2BGRA : cv::COLOR_RGB2BGR);
    raster.colour.bits =
        deep ? std::clamp(heif_image_get_bits_per_pixel_range(decoded, heif_channel_interleaved), 9,
                          16)
             : 8;
    return raster;
  }

 private:
  // The container's colour code points take precedence over those in the bitstream.
  ColourSpace ColourOf(const heif_image* decoded) const {
    ColourSpace space{std::string(heif_image_handle_get_raw_color_profile_size(primary_), '\0')};
    if (!space.icc.empty()) heif_image_handle_get_raw_color_profile(primary_, space.icc.data());
    heif_color_profile_nclx* codes = nullptr;
    if (heif_image_handle_get_nclx_color_profile(primary_, &codes).code == heif_error_Ok ||
        heif_image_get_nclx_color_profile(decoded, &codes).code == heif_error_Ok) {
      ReadCodes(codes, space);
    }
    return space;
  }

  heif_context* context_ = heif_context_alloc();
  heif_image_handle* primary_ = nullptr;
};

}  // namespace

bool IsHeif(std::string_view bytes) {
  const std::string_view brands =
      bytes.substr(0, std::min(ReadUint32(bytes, 0, std::endian::big), 256U));
  return brands.size() >= 12 && brands.substr(4, 4) == "ftyp" &&
         std::ranges::any_of(std::array{"mif1", "heic", "heix", "avif"},
                             [&](const char* brand) { return absl::StrContains(brands, brand); });
}

cv::Size2l HeifSize(std::string_view bytes) {
  HeifFile file;
  return file.Open(bytes).ok() ? file.size() : cv::Size();
}

bool IsHdrHeif(std::string_view bytes) {
  HeifFile file;
  return IsHeif(bytes) && file.Open(bytes).ok() && IsHdr(file.DeclaredColour().transfer);
}

absl::StatusOr<Raster> DecodeHeif(std::string_view bytes, const DecodeOptions& options) {
  HeifFile file;
  RETURN_IF_ERROR(file.Open(bytes));
  RETURN_IF_ERROR(CheckPixelCount(file.size().width, file.size().height, options.max_pixels));
  RETURN_IF_ERROR(file.CheckCodedData(bytes.size()));
  ASSIGN_OR_RETURN(Raster raster, file.Decode(options.max_pixels));
  raster.exif = file.ReadExif();
  if (const std::optional<int> applied = file.Orientation()) {
    raster.exif.orientation = *applied;
    raster.upright = true;
  }
  raster.uncropped = file.size();
  raster.frames = std::max(file.images(), CountSequenceFrames(bytes));
  return raster;
}

}  // namespace fathom
