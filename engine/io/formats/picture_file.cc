#include "engine/io/formats/picture_file.h"

#include <memory>

#include <libheif/heif.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/io/formats/png_writer.h"

namespace fathom {
namespace {

void CheckHeif(const heif_error& error) {
  if (error.code != heif_error_Ok) throw std::runtime_error(error.message);
}

template <class T, class Release>
std::unique_ptr<T, Release> OwnHeif(T* object, Release release) {
  return {object, release};
}

std::string EncodeAvif(const cv::Mat& bgr, const PictureTags& tags) {
  const auto context = OwnHeif(heif_context_alloc(), heif_context_free);
  heif_encoder* encoder = nullptr;
  CheckHeif(heif_context_get_encoder_for_format(context.get(), heif_compression_AV1, &encoder));
  const auto own_encoder = OwnHeif(encoder, heif_encoder_release);
  heif_encoder_set_lossy_quality(encoder, 90);
  heif_encoder_set_parameter_integer(encoder, "speed", 9);
  heif_encoder_set_parameter_string(encoder, "chroma", "444");

  heif_image* image = nullptr;
  CheckHeif(heif_image_create(
      bgr.cols, bgr.rows, heif_colorspace_RGB,
      bgr.depth() == CV_8U ? heif_chroma_interleaved_RGB : heif_chroma_interleaved_RRGGBB_LE,
      &image));
  const auto own_image = OwnHeif(image, heif_image_release);
  CheckHeif(
      heif_image_add_plane(image, heif_channel_interleaved, bgr.cols, bgr.rows, tags.colour.bits));
  int step = 0;
  uint8_t* const rgb = heif_image_get_plane(image, heif_channel_interleaved, &step);
  cv::cvtColor(bgr, cv::Mat(bgr.size(), bgr.type(), rgb, step), cv::COLOR_BGR2RGB);

  const std::string& icc = tags.colour.icc;
  if (!icc.empty())
    CheckHeif(heif_image_set_raw_color_profile(image, "prof", icc.data(), icc.size()));
  const auto codes = OwnHeif(heif_nclx_color_profile_alloc(), heif_nclx_color_profile_free);
  CheckHeif(heif_nclx_color_profile_set_color_primaries(codes.get(), tags.colour.primaries));
  CheckHeif(
      heif_nclx_color_profile_set_transfer_characteristics(codes.get(), tags.colour.transfer));
  if (IsHdr(tags.colour.transfer))
    codes->matrix_coefficients = heif_matrix_coefficients_ITU_R_BT_2020_2_non_constant_luminance;
  CheckHeif(heif_image_set_nclx_color_profile(image, codes.get()));
  const auto options = OwnHeif(heif_encoding_options_alloc(), heif_encoding_options_free);
  options->output_nclx_profile = codes.get();

  heif_image_handle* handle = nullptr;
  CheckHeif(heif_context_encode_image(context.get(), image, encoder, options.get(), &handle));
  const auto own_handle = OwnHeif(handle, heif_image_handle_release);
  if (const std::string exif = CaptureTimeBlock(tags.exif); !exif.empty())
    CheckHeif(heif_context_add_exif_metadata(context.get(), handle, exif.data(), exif.size()));
  std::string file;
  heif_writer writer{1, [](heif_context*, const void* data, size_t size, void* to) {
                       static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
                       return heif_error_success;
                     }};
  CheckHeif(heif_context_write(context.get(), &writer, &file));
  return file;
}

std::string EncodeByOpenCv(const std::string& extension, const cv::Mat& bgr,
                           const PictureTags& tags) {
  std::vector<int> kinds;
  std::vector<std::vector<uint8_t>> blocks;
  for (const auto& [kind, block] : {std::pair(cv::IMAGE_METADATA_EXIF, CaptureTimeBlock(tags.exif)),
                                    std::pair(cv::IMAGE_METADATA_ICCP, tags.colour.icc)}) {
    if (block.empty()) continue;
    kinds.push_back(kind);
    blocks.emplace_back(block.begin(), block.end());
  }
  if (extension == ".png" && kinds.empty()) return EncodePng(bgr);
  std::vector<int> options;
  if (extension == ".jpg")
    options = {cv::IMWRITE_JPEG_SAMPLING_FACTOR, cv::IMWRITE_JPEG_SAMPLING_FACTOR_444};
  std::vector<uint8_t> file;
  if (!cv::imencodeWithMetadata(extension, bgr, kinds, blocks, file, options))
    throw std::runtime_error("the format may not allow that size");
  return {file.begin(), file.end()};
}

}  // namespace

absl::StatusOr<std::string> EncodePicture(const std::string& extension, const cv::Mat& bgr,
                                          const PictureTags& tags) {
  return About(absl::StrCat("encoding ", bgr.cols, "x", bgr.rows, " pixels as ", extension),
               CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<std::string> {
                 return extension == ".avif" ? EncodeAvif(bgr, tags)
                                             : EncodeByOpenCv(extension, bgr, tags);
               }));
}

}  // namespace fathom
