// The eight EXIF orientations, in each format that has them.
#include <libheif/heif.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/decode/header.h"
#include "engine/decode/image.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

cv::Mat3b Stored() {
  cv::Mat3b stored(64, 96, cv::Vec3b(200, 120, 40));
  stored(cv::Rect(0, 0, 32, 16)) = cv::Vec3b(20, 60, 240);
  return stored;
}

// The TIFF structure within a JPEG's EXIF block.
std::string ExifBlock(int orientation) {
  return WithExif("..", orientation, 28).substr(6 + kExifPrefix.size());
}

std::string WithMetadata(const std::string& extension, int orientation) {
  const std::string exif = ExifBlock(orientation);
  std::vector<uint8_t> bytes;
  cv::imencodeWithMetadata(extension, Stored(), {cv::IMAGE_METADATA_EXIF},
                           std::vector<std::vector<uint8_t>>{{exif.begin(), exif.end()}}, bytes);
  return {bytes.begin(), bytes.end()};
}

// HEIC is the same container around another codec, whose encoder we do not install.
std::string Avif(int in_container, int in_exif) {
  heif_context* context = heif_context_alloc();
  heif_encoder* encoder = nullptr;
  heif_context_get_encoder_for_format(context, heif_compression_AV1, &encoder);
  heif_encoder_set_lossy_quality(encoder, 95);
  heif_image* image = nullptr;
  heif_image_create(96, 64, heif_colorspace_RGB, heif_chroma_interleaved_RGB, &image);
  heif_image_add_plane(image, heif_channel_interleaved, 96, 64, 8);
  int step = 0;
  uint8_t* rgb = heif_image_get_plane(image, heif_channel_interleaved, &step);
  cv::cvtColor(Stored(), cv::Mat(64, 96, CV_8UC3, rgb, step), cv::COLOR_BGR2RGB);
  heif_encoding_options* options = heif_encoding_options_alloc();
  options->image_orientation = static_cast<heif_orientation>(in_container);
  heif_image_handle* handle = nullptr;
  EXPECT_EQ(heif_context_encode_image(context, image, encoder, options, &handle).code,
            heif_error_Ok);
  const std::string exif = ExifBlock(in_exif);
  heif_context_add_exif_metadata(context, handle, exif.data(), exif.size());
  const TempDir temp;
  heif_context_write_to_file(context, (temp / "a").c_str());
  heif_image_handle_release(handle);
  heif_encoding_options_free(options);
  heif_image_release(image);
  heif_encoder_release(encoder);
  heif_context_free(context);
  return Must(ReadFile(temp / "a"));
}

TEST(Orientation, EachIsAppliedOnceInEveryFormat) {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::map<std::string, std::string> files = {
        {"PNG", WithMetadata(".png", orientation)},
        {"WebP", WithMetadata(".webp", orientation)},
        {"as a phone writes", Avif(orientation, orientation)},
        {"container alone", Avif(orientation, 1)},
        {"EXIF alone", Avif(1, orientation)}};
    for (const auto& [kind, file] : files) {
      SCOPED_TRACE(absl::StrCat(kind, " ", orientation));
      const Image image = Must(DecodeImage(file));
      const cv::Mat upright = Exif{orientation}.Upright(Stored());
      ASSERT_EQ(image.size, upright.size());
      EXPECT_GT(cv::PSNR(image.pixels, upright), 28);
      EXPECT_EQ(image.exif.orientation, orientation);  // A depth map is turned by this.
      EXPECT_EQ(image.exif.focal_length_35mm, 28);
    }
  }
}

TEST(Heif, IsRefusedIfTruncatedOrTooLarge) {
  const std::string file = Avif(1, 1);
  for (size_t size = 40; size < file.size() - ExifBlock(1).size() - 4; size += 13) {
    EXPECT_THAT(Outcome(DecodeImage(file.substr(0, size))),
                HasSubstr("damaged or truncated HEIC or AVIF"))
        << size;
  }
  EXPECT_EQ(Must(ReadHeader(file)).width, 96);
  EXPECT_THAT(Outcome(DecodeImage(file, {.max_pixels = 6000})), HasSubstr("96x64, over the limit"));
}

TEST(ImageFile, IsKnownByItsExtensionOrItsContent) {
  const TempDir temp;
  const std::string jpeg = Encoded(".jpg", Stored());
  const std::vector images = {temp.Write("a.HEIC", ""), temp.Write("b.jpg_large", jpeg),
                              temp.Write("c", Avif(1, 1)), temp.Write("d.jpg", jpeg)};
  std::vector files = images;
  files.insert(files.end(),
               {temp.Write("d.jpg.bak", jpeg), temp.Write("d.jpg_original", jpeg),
                temp.Write("e.dng", Encoded(".tiff", Stored())), temp.Write("f.txt", "BMW"),
                temp.Write("g.mp4", std::string("\0\0\0\x14"
                                                "ftypisom\0\0\0\0mp41",
                                                20))});
  EXPECT_EQ(ImagesAmong(files), images);
}

}  // namespace
}  // namespace fathom
