#include <tiff.h>
#include <cstdio>
#include <cstdlib>

#include <jpeglib.h>
#include <opencv2/imgcodecs.hpp>

#include "engine/base/bytes.h"
#include "engine/io/formats/mark.h"
#include "engine/io/image/header.h"
#include "engine/io/image/image.h"
#include "engine/io/image/png.h"
#include "tests/engine/io/image_files.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

const std::vector<std::string> kFormats = {".jpg", ".png", ".webp", ".tiff", ".bmp"};

cv::Mat3b Photo() { return cv::imread(RoomPhoto()); }

TEST(Decode, EveryFormatGivesThePicture) {
  for (const std::string& format : kFormats) {
    const Image image = Must(DecodeImage(Encoded(format, Photo())));
    EXPECT_EQ(image.size(), cv::Size(640, 480)) << format;
    EXPECT_GT(cv::PSNR(image.pixels, Photo()), 40) << format;
  }
}

TEST(Decode, ProgressiveAndGreyJpegAndDeepPngAreRead) {
  const std::string progressive = Encoded(".jpg", Photo(), {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
  EXPECT_GT(cv::PSNR(Must(DecodeImage(progressive)).pixels, Photo()), 40);
  EXPECT_EQ(Must(DecodeImage(Encoded(".jpg", cv::Mat1b(9, 9, 77)))).pixels(4, 4),
            cv::Vec3b(77, 77, 77));
  const cv::Mat deep(9, 9, CV_16UC4, cv::Scalar(257, 514, 771, 65535));
  EXPECT_EQ(Must(DecodeImage(Encoded(".png", deep))).pixels(4, 4), cv::Vec3b(1, 2, 3));
}

TEST(Decode, EveryOrientationComesOutAsInOpenCv) {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::string jpeg = WithExif(Encoded(".jpg", Photo()), orientation);
    const cv::Mat expected = cv::imdecode(AsBuffer(jpeg), cv::IMREAD_COLOR);
    const Image image = Must(DecodeImage(jpeg));
    ASSERT_EQ(image.size(), orientation < 5 ? cv::Size(640, 480) : cv::Size(480, 640));
    EXPECT_EQ(LargestDifference(image.pixels, expected), 0) << orientation;
  }
}

TEST(Decode, JpegIsReducedNoFurtherThanAsked) {
  const std::string jpeg = Encoded(".jpg", cv::Mat3b::zeros(1000, 1400));
  const Image image = Must(DecodeImage(jpeg, {.enough = {320, 240}}));
  EXPECT_EQ(image.size(), cv::Size(1400, 1000));
  EXPECT_EQ(image.pixels.size(), cv::Size(350, 250));
  EXPECT_EQ(Must(DecodeImage(WithExif(jpeg, 6), {.enough = {320, 240}})).pixels.size(),
            cv::Size(500, 700));
}

TEST(Decode, TruncatedFilesAreNeverHalfDecoded) {
  for (const std::string& format : kFormats) {
    const std::string whole = Encoded(format, Photo());
    for (const double share : {0.001, 0.1, 0.5, 0.95}) {
      EXPECT_THAT(Outcome(DecodeImage(whole.substr(0, 12 + whole.size() * share))),
                  HasSubstr("INVALID_ARGUMENT: damaged or truncated"))
          << format << " " << share;
    }
  }
}

TEST(Decode, AJpegMayLackItsEndMarkerButNoScan) {
  const cv::Mat picture = Noise({64, 48}, CV_8UC3, 1);
  const std::string progressive = Encoded(".jpg", picture, {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
  int scans = 0;
  for (size_t end = 0; (end = progressive.find("\xff\xda", end + 1)) != std::string::npos;
       ++scans) {
    for (const char* marker : {"", "\xff\xd9"}) {
      EXPECT_THAT(Outcome(DecodeImage(progressive.substr(0, end) + marker)),
                  HasSubstr("damaged or truncated JPEG"));
    }
  }
  EXPECT_EQ(scans, 10);
  for (const std::string& whole : {progressive, Encoded(".jpg", picture)}) {
    EXPECT_EQ(Outcome(DecodeImage(whole.substr(0, whole.size() - 2))), "OK");
    EXPECT_EQ(Outcome(DecodeImage(whole + std::string(4096, '\0'))), "OK");
    for (const double share : {0.5, 0.8, 0.95}) {
      std::string zeroed = whole.substr(0, share * whole.size());
      zeroed.resize(2 * whole.size());
      EXPECT_THAT(Outcome(DecodeImage(zeroed)), HasSubstr("damaged or truncated JPEG")) << share;
    }
  }
}

TEST(Decode, AWebpThatEndsInZerosIsRefusedUnlessItIsFlat) {
  for (const int quality : {80, 101}) {
    const std::vector<int> options = {cv::IMWRITE_WEBP_QUALITY, quality};
    std::string file = Encoded(".webp", Noise({96, 64}, CV_8UC3, 1), options);
    std::fill(file.end() - std::ssize(file) / 3, file.end(), '\0');
    EXPECT_THAT(Outcome(DecodeImage(file)), HasSubstr("filled with zeros"));
    EXPECT_EQ(Outcome(DecodeImage(Encoded(".webp", cv::Mat3b::zeros(900, 1200), options))), "OK");
  }
}

std::string ArithmeticJpeg(cv::Mat1b grey) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct encoder{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&encoder);
  unsigned char* data = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): libjpeg asks for this type.
  jpeg_mem_dest(&encoder, &data, &size);
  encoder.image_width = grey.cols;
  encoder.image_height = grey.rows;
  encoder.input_components = 1;
  encoder.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&encoder);
  encoder.arith_code = TRUE;
  jpeg_start_compress(&encoder, TRUE);
  for (int y = 0; y < grey.rows; ++y) jpeg_write_scanlines(&encoder, std::array{grey[y]}.data(), 1);
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  std::string file(reinterpret_cast<const char*>(data), size);
  std::free(data);
  return file;
}

TEST(Decode, DamageToAnArithmeticJpegIsNoticed) {
  const std::string whole = ArithmeticJpeg(Noise({64, 64}, CV_8U, 1));
  EXPECT_EQ(Outcome(DecodeImage(whole)), "OK");
  EXPECT_THAT(Outcome(DecodeImage(whole.substr(0, whole.size() / 2))), HasSubstr("truncated"));
  std::string ones = whole;
  for (size_t at = whole.find("\xff\xda") + 10; at + 4 < whole.size(); at += 2)
    ones.replace(at, 2, BigEndian(0xff00, 2));
  EXPECT_THAT(Outcome(DecodeImage(ones)), HasSubstr("bad arithmetic code"));
}

TEST(Decode, AFileOfSeveralFramesGivesTheFirstAndTheirCount) {
  cv::Animation animation;
  for (const int level : {255, 0, 120}) {
    animation.frames.push_back(cv::Mat3b(64, 64, cv::Vec3b::all(level)));
    animation.durations.push_back(100);
  }
  for (const std::string format : {".gif", ".webp", ".png", ".avif", ".tiff"}) {
    std::vector<uint8_t> bytes;
    ASSERT_TRUE(format == ".tiff" ? cv::imencodemulti(format, animation.frames, bytes)
                                  : cv::imencodeanimation(format, animation, bytes));
    const std::string file(bytes.begin(), bytes.end());
    const Image image = Must(DecodeImage(file));
    EXPECT_EQ(image.frames, 3) << format;
    EXPECT_LE(LargestDifference(image.pixels, animation.frames[0]), 8) << format;
    if (format == ".avif") continue;
    EXPECT_EQ(Must(DecodeImage(Encoded(format, animation.frames[0]))).frames, 1) << format;
    if (format == ".tiff") continue;
    EXPECT_THAT(Outcome(DecodeImage(file.substr(0, file.size() - 9))), HasSubstr("truncated"));
  }
}

TEST(Decode, CameraRawIsRefusedByName) {
  const cv::Mat preview = Noise({16, 12}, CV_8UC3, 1);
  for (const std::string& file :
       {Tiff(preview, {{{TIFFTAG_DNGVERSION, 0x01040000}}}),
        Tiff(preview, {{{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}, {TIFFTAG_SUBIFD, 8}}}),
        Tiff(preview).replace(8, 3, "CR\2"), std::string("FUJIFILMCCD-RAW 0201"),
        BigEndian(24, 4) + "ftypcrx "}) {
    EXPECT_THAT(Outcome(DecodeImage(file)), HasSubstr("INVALID_ARGUMENT: a camera raw file"));
  }
}

TEST(Decode, BytesAfterAJpegAreIgnored) {
  EXPECT_EQ(Must(DecodeImage(Encoded(".jpg", Photo()) + "a phone's video")).size(),
            cv::Size(640, 480));
}

TEST(Decode, OtherFilesAreRefusedWithTheCause) {
  EXPECT_EQ(Outcome(DecodeImage("")), "INVALID_ARGUMENT: the image is empty");
  EXPECT_THAT(Outcome(DecodeImage("<html>")), HasSubstr("INVALID_ARGUMENT: not a JPEG"));
}

TEST(Decode, SizeIsCheckedFromTheHeader) {
  for (const std::string& format : kFormats) {
    const std::string file = Encoded(format, Photo());
    EXPECT_TRUE(DecodeImage(file, {.max_pixels = 640 * 480}).ok());
    EXPECT_THAT(Outcome(DecodeImage(file, {.max_pixels = 640 * 480 - 1})),
                HasSubstr("640x480, over the limit"))
        << format;
  }
  std::string png = Encoded(".png", Photo()).substr(0, 33);
  png[17] = png[21] = 1;
  EXPECT_THAT(Outcome(DecodeImage(png)),
              HasSubstr("66176x66016, over the limit of 256 megapixels"));
}

TEST(Decode, OpenCvSeesNoPngChunkThatIsNeedlessOrLongerThanTheFile) {
  const std::string png = Encoded(".png", Noise({9, 7}, CV_8UC3, 1));
  EXPECT_EQ(Must(EssentialPng(MarkPng(png) + "trailer")), png);
  std::string boastful = png;
  boastful[png.find("IDAT") - 4] = '\xf0';
  EXPECT_EQ(Outcome(EssentialPng(boastful)), "INVALID_ARGUMENT: damaged or truncated PNG");
  EXPECT_EQ(Outcome(DecodeImage(boastful)), "INVALID_ARGUMENT: damaged or truncated PNG");
}

TEST(Decode, ATiffMayNotDeclareHugeTilesNorOnesPastItsEnd) {
  const auto tiled = [](uint16_t side, uint16_t bytes = 32) {
    std::vector<uint16_t> words = {0x4949, 42, 8, 0, 7};
    for (const auto& [tag, value] : std::vector<std::pair<uint16_t, uint16_t>>{
             {256, 9}, {257, 7}, {262, 1}, {322, side}, {323, side}, {324, 8}, {325, bytes}}) {
      words.insert(words.end(), {tag, 3, 1, 0, value, 0});
    }
    words.resize(words.size() + 2);
    return std::string(reinterpret_cast<const char*>(words.data()), 2 * words.size());
  };
  EXPECT_EQ(Must(ReadHeader(tiled(16))).width, 9);
  EXPECT_FALSE(ReadHeader(tiled(16, 256)).ok());
  EXPECT_EQ(Outcome(ReadHeader(tiled(16000))), "INVALID_ARGUMENT: damaged or truncated TIFF");
}

TEST(Decode, CorruptedBytesGiveAnImageOrAnError) {
  cv::RNG random(3);
  for (const char* format : {".jpg", ".png", ".webp", ".tiff", ".bmp", ".gif"}) {
    for (int trial = 0; trial < 60; ++trial) {
      std::string file = Encoded(format, Noise({24, 16}, CV_8UC3, trial));
      for (int i = 0; i < 3; ++i) file[random(std::min<size_t>(file.size(), 700))] = random(256);
      const absl::StatusOr<Image> image = DecodeImage(file, {.max_pixels = 1'000'000});
      EXPECT_TRUE(image.ok() ? !image->pixels.empty() : absl::IsInvalidArgument(image.status()));
    }
  }
}

TEST(ImageFile, IsKnownByItsExtensionOrItsContent) {
  const TempDir temp;
  const std::string jpeg = Encoded(".jpg", Photo());
  const std::vector images = {temp.Write("a.HEIC", ""),
                              temp.Write("b.jpg_large", jpeg),
                              temp.Write("c", Avif(Noise({64, 64}, CV_8UC3, 1))),
                              temp.Write("d.jpg", jpeg),
                              temp.Write("h.gif", ""),
                              temp.Write("i.NEF", "")};
  std::vector files = images;
  files.insert(
      files.end(),
      {temp.Write("d.jpg.bak", jpeg), temp.Write("d.jpg_original", jpeg), temp.Write("d.dng", ""),
       temp.Write("e.dat", Encoded(".tiff", Photo())), temp.Write("f.txt", "BMW"),
       temp.Write("g.mp4", std::string("\0\0\0\x14"
                                       "ftypisom\0\0\0\0mp41",
                                       20))});
  EXPECT_EQ(ImagesAmong(files), images);
}

}  // namespace
}  // namespace fathom
