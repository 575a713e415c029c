#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/base/bytes.h"
#include "engine/base/checksums.h"
#include "engine/io/formats/encode.h"
#include "engine/io/formats/mark.h"
#include "engine/io/formats/ply.h"
#include "engine/io/formats/png_writer.h"
#include "engine/io/formats/preview.h"
#include "engine/io/image/exif_camera.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

cv::Mat Decoded(const std::string& file) {
  return cv::imdecode(AsBuffer(file), cv::IMREAD_UNCHANGED);
}

TEST(Png, LibpngReadsBackEveryKindAndShape) {
  cv::RNG random(1);
  std::vector<cv::Size> sizes = {{1, 1}, {1, 200'000}, {300'000, 2}, {1100, 900}};
  for (int i = 0; i < 20; ++i) sizes.emplace_back(random.uniform(1, 500), random.uniform(1, 500));
  for (const cv::Size size : sizes) {
    for (const int type : {CV_8UC3, CV_16UC1}) {
      for (const double high : {1, 3, 65536}) {
        const cv::Mat wider = Noise(size + cv::Size(1, 0), type, 1, 0, high);
        const cv::Mat image = wider.colRange(0, size.width);
        EXPECT_EQ(LargestDifference(Decoded(EncodePng(image)), image), 0) << size;
      }
    }
  }
}

TEST(Png16, RoundsToUnitsAndNeverClips) {
  const cv::Mat1f depth({1, 2}, {0.0014f, 65.534f - 1e-4f});
  const cv::Mat read =
      cv::imdecode(AsBuffer(MarkPng(Must(EncodePng16(depth, 1000)))), cv::IMREAD_UNCHANGED);
  EXPECT_EQ(LargestDifference(read, cv::Mat1w({1, 2}, {1, 65534})), 0);
  EXPECT_THAT(Outcome(EncodePng16(cv::Mat1f({1, 2}, {2, 80}), 1000)),
              AllOf(HasSubstr("OUT_OF_RANGE"), HasSubstr("--depth-scale"), HasSubstr("to 819")));
  EXPECT_FALSE(EncodePng16(cv::Mat1f(1, 1, 0.0004f), 1000).ok());
}

TEST(Preview, IsTurboOfLogDepthFromRedToBlue) {
  const cv::Mat1f depth({1, 6}, {0.1f, 0.5f, 5, 50, 900, 0});
  cv::Mat3b expected;
  cv::applyColorMap(cv::Mat1b({1, 6}, {255, 255, 128, 1, 1, 0}), expected, cv::COLORMAP_TURBO);
  expected(5) = {};
  EXPECT_EQ(LargestDifference(Colourise(depth, {0.5f, 50}), expected), 0);
  EXPECT_EQ(LargestDifference(Decoded(EncodePreview(depth, {0.5f, 50})), expected), 0);
}

TEST(Preview, OfFlatDepthIsNotBlack) {
  const cv::Mat1f flat(3, 3, 2.0f);
  EXPECT_NE(Colourise(flat, RangeOf(flat))(1, 1), cv::Vec3b());
}

std::vector<cv::Vec3f> PointsOf(const std::string& ply) {
  const size_t start = ply.find("end_header\n") + 11;
  std::vector<cv::Vec3f> points((ply.size() - start) / 15);
  EXPECT_THAT(ply.substr(0, start),
              HasSubstr(absl::StrCat("element vertex ", points.size(), "\n")));
  for (size_t i = 0; i < points.size(); ++i) std::memcpy(points[i].val, &ply[start + 15 * i], 12);
  return points;
}

TEST(PointCloud, KeepsASteepFloorAndDropsWhatHangsBetweenSurfaces) {
  const Intrinsics intrinsics{500, 400, 320, -20};
  const cv::Mat3b image(240, 640, cv::Vec3b(1, 2, 3));
  const Camera camera = Camera::FromIntrinsics(image.size(), intrinsics);
  cv::Mat1f depth(image.size());
  for (int y = 0; y < depth.rows; ++y) depth.row(y) = 1.5 * intrinsics.fy / (y - intrinsics.cy);
  const std::string ply = EncodePly(depth, image, camera, /*metric=*/true);
  EXPECT_THAT(ply, HasSubstr("comment Fathom: metres"));
  EXPECT_TRUE(ply.ends_with("\3\2\1"));
  const std::vector<cv::Vec3f> floor = PointsOf(ply);
  ASSERT_EQ(floor.size(), depth.total());
  EXPECT_LT(cv::norm(floor[0] - cv::Vec3f(-19.2f, 1.5f, 30)), 1e-4);

  depth = 3;
  depth(cv::Rect(200, 60, 200, 100)) = 2;
  cv::blur(depth, depth, {7, 7});
  const std::vector<cv::Vec3f> card = PointsOf(EncodePly(depth, image, camera, /*metric=*/false));
  EXPECT_GT(card.size(), 0.95 * depth.total());
  EXPECT_EQ(
      std::ranges::count_if(card, [](const cv::Vec3f& p) { return p[2] > 2.03 && p[2] < 2.97; }),
      0);
}

TEST(PointCloud, AnUnknownCameraHasTheDefaultAngleAlongItsLongerSide) {
  const cv::Mat3b image = cv::Mat3b::zeros(360, 240);
  const std::string ply = EncodePly(cv::Mat1f(image.size(), 1), image, {image.size()}, true);
  EXPECT_NEAR(FovDegrees(2 * PointsOf(ply).back()[1], 1), kUsualFovDegrees, 0.2);
}

TEST(Crc32c, HasTheStandardCheckValueInAnyPieces) {
  EXPECT_EQ(Crc32c("123456789"), 0xE3069283);
  EXPECT_EQ(Crc32c("6789", Crc32c("", Crc32c("12345"))), 0xE3069283);
}

}  // namespace
}  // namespace fathom
