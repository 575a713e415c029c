#include "engine/decode/jpeg.h"

#include <array>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include <jerror.h>
#include <jpeglib.h>

#include "engine/decode/header.h"

namespace fathom {
namespace {

// Real progressive files have about ten. Each scan is a pass over the whole image.
constexpr int kMaxScans = 100;

// libjpeg asks that this not return. It keeps no state on its stack, so unwinding is safe.
[[noreturn]] void Fail(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  decoder->err->format_message(decoder, message.data());
  throw std::runtime_error(absl::StrCat("damaged or truncated JPEG: ", message.data()));
}

// Cameras write many harmless oddities. Only warnings that mean lost pixels are errors.
void FailIfPixelsAreLost(j_common_ptr decoder, int /*level*/) {
  const int code = decoder->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
      code == JWRN_MUST_RESYNC) {
    Fail(decoder);
  }
}

void LimitScans(j_common_ptr decoder) {
  if (reinterpret_cast<j_decompress_ptr>(decoder)->input_scan_number > kMaxScans) {
    throw std::runtime_error(absl::StrCat("the JPEG has over ", kMaxScans, " progressive scans"));
  }
}

Exif FindExif(const jpeg_decompress_struct& decoder) {
  for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view block(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (block.starts_with(kExifPrefix)) return ParseExif(block);
  }
  return {};
}

int Reduction(cv::Size size, const DecodeOptions& options) {
  const cv::Size enough = options.enough;
  int reduction = enough.empty() ? 1 : 8;
  while (reduction > 1 &&
         (size.width < enough.width * reduction || size.height < enough.height * reduction ||
          int64_t{size.width} * size.height < options.enough_pixels * reduction * reduction)) {
    reduction /= 2;
  }
  return reduction;
}

// Inks are stored inverted, as Adobe's programs write them.
cv::Mat3b CmykToBgr(const cv::Mat4b& inks) {
  cv::Mat3b bgr(inks.size());
  std::transform(inks.begin(), inks.end(), bgr.begin(), [](const cv::Vec4b& ink) {
    return cv::Vec3b(cv::Vec3f(ink[2], ink[1], ink[0]) * (ink[3] / 255.0f));
  });
  return bgr;
}

class Decompressor {
 public:
  explicit Decompressor(std::string_view bytes) {
    errors_.error_exit = Fail;
    errors_.emit_message = FailIfPixelsAreLost;
    jpeg_create_decompress(&decoder_);
    decoder_.progress = &progress_;
    jpeg_mem_src(&decoder_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  }
  ~Decompressor() { jpeg_destroy_decompress(&decoder_); }

  jpeg_decompress_struct& get() { return decoder_; }

 private:
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{.progress_monitor = LimitScans};
  jpeg_decompress_struct decoder_{.err = jpeg_std_error(&errors_)};
};

}  // namespace

cv::Size JpegSize(std::string_view bytes) {
  Decompressor decompressor(bytes);
  jpeg_decompress_struct& decoder = decompressor.get();
  try {
    jpeg_read_header(&decoder, TRUE);
  } catch (const std::runtime_error&) {
    return {};
  }
  return {static_cast<int>(decoder.image_width), static_cast<int>(decoder.image_height)};
}

absl::StatusOr<Image> DecodeJpeg(std::string_view bytes, const DecodeOptions& options) {
  Decompressor decompressor(bytes);
  jpeg_decompress_struct& decoder = decompressor.get();
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xffff);
  jpeg_read_header(&decoder, TRUE);
  RETURN_IF_ERROR(CheckPixelCount(decoder.image_width, decoder.image_height, options.max_pixels));

  Image image{.size = cv::Size(decoder.image_width, decoder.image_height),
              .exif = FindExif(decoder)};
  const bool cmyk = decoder.num_components == 4;
  decoder.out_color_space = cmyk ? JCS_CMYK : JCS_EXT_BGR;
  decoder.scale_num = 1;
  decoder.scale_denom = Reduction(image.exif.Upright(image.size), options);
  jpeg_start_decompress(&decoder);

  cv::Mat pixels(decoder.output_height, decoder.output_width, cmyk ? CV_8UC4 : CV_8UC3);
  std::vector<JSAMPROW> rows(pixels.rows);
  for (int y = 0; y < pixels.rows; ++y) rows[y] = pixels.ptr(y);
  while (decoder.output_scanline < decoder.output_height) {
    jpeg_read_scanlines(&decoder, &rows[decoder.output_scanline],
                        decoder.output_height - decoder.output_scanline);
  }
  image.pixels = cmyk ? CmykToBgr(pixels) : cv::Mat3b(pixels);
  return image;
}

}  // namespace fathom
