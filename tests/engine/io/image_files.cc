#include "tests/engine/io/image_files.h"

#include <libheif/heif.h>
#include <tiff.h>
#include <zlib.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/support/support.h"

namespace fathom {
namespace {

// The directory, and its long values, as they lie at `offset` of a file.
std::string Directory(const Tags& tags, size_t offset) {
  std::map<int, std::string> entries;
  std::string values;
  const size_t start = offset + 6 + 12 * (tags.numbers.size() + tags.texts.size());
  const auto add = [&](int tag, int type, int count, const std::string& value) {
    entries[tag] = BigEndian(tag, 2) + BigEndian(type, 2) + BigEndian(count, 4) +
                   (value.size() == 4 ? value : BigEndian(start + values.size(), 4));
    if (value.size() != 4) values += value;
  };
  for (const auto& [tag, number] : tags.numbers) {
    if (number == std::floor(number)) {
      add(tag, TIFF_LONG, 1, BigEndian(number, 4));
    } else {
      add(tag, TIFF_RATIONAL, 1, BigEndian(std::lround(number * 1000), 4) + BigEndian(1000, 4));
    }
  }
  for (const auto& [tag, text] : tags.texts) add(tag, TIFF_UNDEFINED, text.size(), text);
  std::string directory = BigEndian(entries.size(), 2);
  for (const auto& [tag, entry] : entries) directory += entry;
  return directory + BigEndian(0, 4) + values;
}

std::string TiffAround(const std::string& pixels, Tags main, const Tags& camera) {
  const std::string child = Directory(camera, 8 + pixels.size());
  main.numbers[TIFFTAG_EXIFIFD] = 8 + pixels.size();
  const size_t offset = 8 + pixels.size() + child.size();
  return "MM" + BigEndian(42, 2) + BigEndian(offset, 4) + pixels + child + Directory(main, offset);
}

cv::Mat RedFirst(const cv::Mat& samples) {
  cv::Mat swapped = samples.clone();
  if (samples.channels() >= 3)
    cv::cvtColor(samples, swapped,
                 samples.channels() == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGBA);
  return swapped;
}

}  // namespace

std::string BigEndian(uint64_t value, int length) {
  std::string bytes;
  for (int i = length - 1; i >= 0; --i) bytes += static_cast<char>(value >> 8 * i);
  return bytes;
}

std::string ExifBlock(Tags main, const Tags& camera) {
  return TiffAround("", std::move(main), camera);
}

std::string Tiff(const cv::Mat& samples, Tags main, const Tags& camera) {
  std::string pixels;
  for (const int value : cv::Mat1i(RedFirst(samples).reshape(1)))
    pixels += BigEndian(value, samples.elemSize1());
  main.numbers.insert({{TIFFTAG_IMAGEWIDTH, samples.cols},
                       {TIFFTAG_IMAGELENGTH, samples.rows},
                       {TIFFTAG_BITSPERSAMPLE, 8 * samples.elemSize1()},
                       {TIFFTAG_PHOTOMETRIC, samples.channels() < 3 ? 1 : 2},
                       {TIFFTAG_SAMPLESPERPIXEL, samples.channels()},
                       {TIFFTAG_STRIPOFFSETS, 8},
                       {TIFFTAG_STRIPBYTECOUNTS, pixels.size()}});
  if (samples.channels() % 2 == 0 && main.numbers[TIFFTAG_PHOTOMETRIC] != PHOTOMETRIC_SEPARATED)
    main.numbers.insert({TIFFTAG_EXTRASAMPLES, EXTRASAMPLE_UNASSALPHA});
  return TiffAround(pixels, std::move(main), camera);
}

std::string WithMetadata(const std::string& extension, const cv::Mat& image,
                         const std::string& exif, const std::string& icc) {
  if (extension == ".jpg") {
    const auto segment = [](int marker, const std::string& name, const std::string& data) {
      return data.empty()
                 ? ""
                 : BigEndian(marker, 2) + BigEndian(2 + name.size() + data.size(), 2) + name + data;
    };
    return Encoded(".jpg", image)
        .insert(2, segment(0xffe1, {"Exif\0\0", 6}, exif) +
                       segment(0xffe2, {"ICC_PROFILE\0\1\1", 14}, icc));
  }
  std::vector<int> kinds;
  std::vector<std::vector<uint8_t>> blocks;
  for (const auto& [kind, block] :
       {std::pair(cv::IMAGE_METADATA_EXIF, exif), {cv::IMAGE_METADATA_ICCP, icc}}) {
    if (block.empty()) continue;
    kinds.push_back(kind);
    blocks.emplace_back(block.begin(), block.end());
  }
  std::vector<uint8_t> bytes;
  cv::imencodeWithMetadata(extension, image, kinds, blocks, bytes);
  return {bytes.begin(), bytes.end()};
}

std::string SavedProfile(cmsHPROFILE profile) {
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile, bytes.data(), &size);
  cmsCloseProfile(profile);
  return bytes;
}

std::string WithChunk(const std::string& png, const std::string& type, const std::string& data) {
  constexpr int kHeaderBytes = 33;
  const std::string body = type + data;
  const uint32_t check = crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return std::string(png).insert(kHeaderBytes,
                                 BigEndian(data.size(), 4) + body + BigEndian(check, 4));
}

std::string Avif(const cv::Mat& samples, const AvifOptions& options) {
  heif_context* context = heif_context_alloc();
  heif_encoder* encoder = nullptr;
  heif_context_get_encoder_for_format(context, heif_compression_AV1, &encoder);
  heif_encoder_set_lossy_quality(encoder, 95);
  heif_encoder_set_parameter_integer(encoder, "speed", 9);
  heif_encoder_set_parameter_string(encoder, "chroma", "444");
  const bool alpha = samples.channels() == 4;
  const int chroma =
      samples.depth() == CV_8U ? heif_chroma_interleaved_RGB : heif_chroma_interleaved_RRGGBB_LE;
  heif_image* image = nullptr;
  heif_image_create(samples.cols, samples.rows, heif_colorspace_RGB,
                    static_cast<heif_chroma>(chroma + alpha), &image);
  heif_image_add_plane(image, heif_channel_interleaved, samples.cols, samples.rows,
                       options.colour.bits);
  int step = 0;
  uint8_t* rgb = heif_image_get_plane(image, heif_channel_interleaved, &step);
  RedFirst(samples).copyTo(cv::Mat(samples.size(), samples.type(), rgb, step));
  const std::string& icc = options.colour.icc;
  if (!icc.empty()) heif_image_set_raw_color_profile(image, "prof", icc.data(), icc.size());
  heif_color_profile_nclx* codes = heif_nclx_color_profile_alloc();
  heif_nclx_color_profile_set_color_primaries(codes, options.colour.primaries);
  heif_nclx_color_profile_set_transfer_characteristics(codes, options.colour.transfer);
  heif_image_set_nclx_color_profile(image, codes);
  heif_encoding_options* encoding = heif_encoding_options_alloc();
  encoding->image_orientation = static_cast<heif_orientation>(options.orientation);
  encoding->output_nclx_profile = codes;
  heif_image_handle* handle = nullptr;
  EXPECT_EQ(heif_context_encode_image(context, image, encoder, encoding, &handle).code,
            heif_error_Ok);
  if (!options.exif.empty())
    heif_context_add_exif_metadata(context, handle, options.exif.data(), options.exif.size());
  const TempDir temp;
  heif_context_write_to_file(context, (temp / "a").c_str());
  heif_image_handle_release(handle);
  heif_encoding_options_free(encoding);
  heif_nclx_color_profile_free(codes);
  heif_image_release(image);
  heif_encoder_release(encoder);
  heif_context_free(context);
  return Must(ReadFile(temp / "a"));
}

}  // namespace fathom
