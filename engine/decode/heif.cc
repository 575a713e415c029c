#include "engine/decode/heif.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <libheif/heif.h>
#include <libheif/heif_properties.h>
#include <opencv2/imgproc.hpp>

#include "engine/decode/header.h"
#include "engine/formats/buffer.h"

namespace fathom {
namespace {

absl::Status Check(const heif_error& error) {
  if (error.code == heif_error_Ok) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("damaged or truncated HEIC or AVIF: ",
                                                 absl::StripAsciiWhitespace(error.message)));
}

class HeifFile {
 public:
  ~HeifFile() {
    if (primary_ != nullptr) heif_image_handle_release(primary_);
    heif_context_free(context_);
  }

  absl::Status Open(std::string_view bytes) {
    RETURN_IF_ERROR(Check(
        heif_context_read_from_memory_without_copy(context_, bytes.data(), bytes.size(), nullptr)));
    return Check(heif_context_get_primary_image_handle(context_, &primary_));
  }

  // As stored, which a crop may make larger than what is shown.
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

  // What libheif does to the image, as an EXIF orientation; nothing if the container does not say.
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

  absl::StatusOr<cv::Mat3b> Decode(int64_t max_pixels) {
    // For tiles and coded frames that are larger than the header said. They are rounded up a
    // little.
    heif_context_get_security_limits(context_)->max_image_size_pixels = 2 * max_pixels + (1 << 20);
    heif_context_set_max_decoding_threads(context_, 0);
    heif_image* decoded = nullptr;
    RETURN_IF_ERROR(Check(heif_decode_image(primary_, &decoded, heif_colorspace_RGB,
                                            heif_chroma_interleaved_RGB, nullptr)));
    const std::unique_ptr<heif_image, decltype(&heif_image_release)> image(decoded,
                                                                           heif_image_release);
    int step = 0;
    uint8_t* rgb = heif_image_get_plane(decoded, heif_channel_interleaved, &step);
    cv::Mat3b bgr;
    cv::cvtColor(cv::Mat(heif_image_get_primary_height(decoded),
                         heif_image_get_primary_width(decoded), CV_8UC3, rgb, step),
                 bgr, cv::COLOR_RGB2BGR);
    return bgr;
  }

 private:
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

cv::Size HeifSize(std::string_view bytes) {
  HeifFile file;
  return file.Open(bytes).ok() ? file.size() : cv::Size();
}

absl::StatusOr<Image> DecodeHeif(std::string_view bytes, const DecodeOptions& options) {
  HeifFile file;
  RETURN_IF_ERROR(file.Open(bytes));
  RETURN_IF_ERROR(CheckPixelCount(file.size().width, file.size().height, options.max_pixels));
  Image image{.exif = file.ReadExif()};
  ASSIGN_OR_RETURN(image.pixels, file.Decode(options.max_pixels));
  if (const std::optional<int> applied = file.Orientation()) {
    image.exif.orientation = *applied;
  } else {
    image.pixels = image.exif.Upright(image.pixels);
  }
  image.size = image.pixels.size();
  return image;
}

}  // namespace fathom
