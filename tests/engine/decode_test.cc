#include <opencv2/imgcodecs.hpp>

#include "engine/decode/header.h"
#include "engine/decode/image.h"
#include "engine/decode/png.h"
#include "engine/formats/buffer.h"
#include "engine/formats/mark.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

const std::vector<std::string> kFormats = {".jpg", ".png", ".webp", ".tiff", ".bmp"};

cv::Mat3b Photo() { return cv::imread(RoomPhoto()); }

TEST(Decode, EveryFormatGivesThePicture) {
  for (const std::string& format : kFormats) {
    const Image image = Must(DecodeImage(Encoded(format, Photo())));
    EXPECT_EQ(image.size, cv::Size(640, 480)) << format;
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
    ASSERT_EQ(image.size, orientation < 5 ? cv::Size(640, 480) : cv::Size(480, 640));
    EXPECT_EQ(LargestDifference(image.pixels, expected), 0) << orientation;
  }
}

TEST(Decode, JpegIsReducedNoFurtherThanAsked) {
  const std::string jpeg = Encoded(".jpg", cv::Mat3b::zeros(1000, 1400));
  const Image image = Must(DecodeImage(jpeg, {.enough = {320, 240}}));
  EXPECT_EQ(image.size, cv::Size(1400, 1000));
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

TEST(Decode, BytesAfterAJpegAreIgnored) {
  EXPECT_EQ(Must(DecodeImage(Encoded(".jpg", Photo()) + "a phone's video")).size,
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
  for (const std::string& format : kFormats) {
    for (int trial = 0; trial < 60; ++trial) {
      std::string file = Encoded(format, Noise({24, 16}, CV_8UC3, trial));
      for (int i = 0; i < 3; ++i) file[random(std::min<size_t>(file.size(), 700))] = random(256);
      const absl::StatusOr<Image> image = DecodeImage(file, {.max_pixels = 1'000'000});
      EXPECT_TRUE(image.ok() ? !image->pixels.empty() : absl::IsInvalidArgument(image.status()));
    }
  }
}

}  // namespace
}  // namespace fathom
