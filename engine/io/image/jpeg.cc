#include "engine/io/image/jpeg.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <vector>

#include <jpeglib.h>

// The codes in this header depend on what jpeglib.h defines, so it has to come after that one.
#include <jerror.h>

#include "engine/io/image/header.h"

namespace fathom {
namespace {

// Real progressive JPEGs have about ten scans. Each scan costs a pass over the whole image.
constexpr int kMaxScans = 100;

// libjpeg's error handler must not return. Throwing is safe, since libjpeg keeps no state on the
// stack.
[[noreturn]] void Fail(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  decoder->err->format_message(decoder, message.data());
  throw std::runtime_error(absl::StrCat("damaged or truncated JPEG: ", message.data()));
}

// Turns warnings that mean lost pixels into errors, and ignores the many harmless ones that cameras
// cause. An early end of file is harmless if only the last marker is missing. If more is missing,
// the Huffman decoder raises another warning, but the arithmetic decoder does not.
void FailIfPixelsAreLost(j_common_ptr decoder, int /*level*/) {
  const int code = decoder->err->msg_code;
  if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_ARITH_BAD_CODE ||
      code == JWRN_MUST_RESYNC ||
      (code == JWRN_JPEG_EOF && reinterpret_cast<j_decompress_ptr>(decoder)->arith_code)) {
    Fail(decoder);
  }
}

// A file that is cut between two scans decodes without a warning, to a blurred or grey picture.
bool HasEveryScan(const jpeg_decompress_struct& decoder) {
  for (int i = 0; i < decoder.num_components; ++i) {
    if (decoder.comp_info[i].quant_table == nullptr) return false;
    const auto unfinished = [](int missing_bits) { return missing_bits != 0; };
    if (decoder.progressive_mode && std::ranges::any_of(decoder.coef_bits[i], unfinished))
      return false;
  }
  return true;
}

// Detects a file that an interrupted copy left filled with zeros, which decode as valid codes.
// Zeros that only pad a complete file follow a marker, so the decoder has not consumed them.
bool EndsInZeros(std::string_view bytes, const jpeg_decompress_struct& decoder) {
  constexpr size_t kMinZeros = 16;
  const size_t zeros = bytes.size() - 1 - bytes.find_last_not_of('\0');
  return zeros >= kMinZeros + decoder.src->bytes_in_buffer;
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

std::string FindProfile(jpeg_decompress_struct& decoder) {
  JOCTET* data = nullptr;
  unsigned int length = 0;
  if (jpeg_read_icc_profile(&decoder, &data, &length) == FALSE) return "";
  const std::unique_ptr<JOCTET, decltype(&std::free)> owned(data, std::free);
  return {reinterpret_cast<const char*>(data), length};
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

cv::Size2l JpegSize(std::string_view bytes) {
  Decompressor decompressor(bytes);
  jpeg_decompress_struct& decoder = decompressor.get();
  try {
    jpeg_read_header(&decoder, TRUE);
  } catch (const std::runtime_error&) {
    return {};
  }
  return {decoder.image_width, decoder.image_height};
}

absl::StatusOr<Raster> DecodeJpeg(std::string_view bytes, const DecodeOptions& options) {
  Decompressor decompressor(bytes);
  jpeg_decompress_struct& decoder = decompressor.get();
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xffff);
  jpeg_save_markers(&decoder, JPEG_APP0 + 2, 0xffff);
  jpeg_read_header(&decoder, TRUE);
  RETURN_IF_ERROR(CheckPixelCount(decoder.image_width, decoder.image_height, options.max_pixels));

  Raster raster;
  raster.exif = FindExif(decoder);
  raster.size = cv::Size(decoder.image_width, decoder.image_height);
  raster.colour.icc = FindProfile(decoder);
  const bool cmyk = decoder.num_components == 4;
  decoder.out_color_space = cmyk ? JCS_CMYK : JCS_EXT_BGR;
  decoder.scale_num = 1;
  decoder.scale_denom = Reduction(raster.exif.Upright(raster.size), options);
  jpeg_start_decompress(&decoder);
  if (!HasEveryScan(decoder))
    return absl::InvalidArgumentError("damaged or truncated JPEG: its last scans are missing");

  cv::Mat& samples = raster.samples;
  samples.create(decoder.output_height, decoder.output_width, cmyk ? CV_8UC4 : CV_8UC3);
  std::vector<JSAMPROW> rows(samples.rows);
  for (int y = 0; y < samples.rows; ++y) rows[y] = samples.ptr(y);
  while (decoder.output_scanline < decoder.output_height) {
    jpeg_read_scanlines(&decoder, &rows[decoder.output_scanline],
                        decoder.output_height - decoder.output_scanline);
  }
  if (EndsInZeros(bytes, decoder))
    return absl::InvalidArgumentError("damaged or truncated JPEG: its end is filled with zeros");
  if (cmyk) cv::bitwise_not(samples, samples);  // Adobe's programs store inks inverted.
  return raster;
}

}  // namespace fathom
