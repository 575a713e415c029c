// What EXIF says of the orientation and the lens, in each format that can hold it.
#include <tiff.h>

#include "engine/base/camera.h"
#include "engine/stages/rectify/bars.h"
#include "engine/stages/rectify/crop.h"
#include "tests/engine/io/image_files.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

cv::Mat3b Stored() {
  cv::Mat3b stored(64, 96, cv::Vec3b(200, 120, 40));
  stored(cv::Rect(0, 0, 32, 16)) = cv::Vec3b(20, 60, 240);
  return stored;
}

std::map<std::string, std::string> InEveryFormat(const cv::Mat& pixels, const Tags& main,
                                                 const Tags& camera) {
  const std::string exif = ExifBlock(main, camera);
  return {{"JPEG", WithMetadata(".jpg", pixels, exif)},
          {"PNG", WithMetadata(".png", pixels, exif)},
          {"WebP", WithMetadata(".webp", pixels, exif)},
          {"TIFF", Tiff(pixels, main, camera)},
          {"AVIF", Avif(pixels, {.exif = exif})}};
}

// 36 mm on a frame of 3 by 2 is as many pixels as the frame is wide.
Tags Equivalent(cv::Size size) {
  return {{{EXIFTAG_FOCALLENGTHIN35MMFILM, 36},
           {EXIFTAG_PIXELXDIMENSION, size.width},
           {EXIFTAG_PIXELYDIMENSION, size.height}}};
}

// 12.7 mm at 200.5 pixels an inch.
Tags FocalPlane() {
  return {{{EXIFTAG_FOCALLENGTH, 12.7},
           {EXIFTAG_FOCALPLANEXRESOLUTION, 200.5},
           {EXIFTAG_PIXELXDIMENSION, 96},
           {EXIFTAG_PIXELYDIMENSION, 64}}};
}

Image JpegWith(const Tags& main, const Tags& camera) {
  return Must(DecodeImage(WithMetadata(".jpg", Stored(), ExifBlock(main, camera))));
}

TEST(Orientation, EachIsAppliedOnceInEveryFormat) {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const Tags main = {{{TIFFTAG_ORIENTATION, orientation}}};
    const Tags camera = Equivalent({96, 64});
    std::map<std::string, std::string> files = InEveryFormat(Stored(), main, camera);
    files["as a phone writes"] = Avif(Stored(), {orientation, ExifBlock(main, camera)});
    files["container alone"] = Avif(Stored(), {orientation, ExifBlock({}, camera)});
    for (const auto& [kind, file] : files) {
      SCOPED_TRACE(absl::StrCat(kind, " ", orientation));
      const Image image = Must(DecodeImage(file));
      const cv::Mat upright = Exif{orientation}.Upright(Stored());
      ASSERT_EQ(image.size(), upright.size());
      EXPECT_GT(cv::PSNR(image.pixels, upright), 28);
      EXPECT_EQ(image.exif.orientation, orientation);  // A depth map is turned by this.
      EXPECT_NEAR(image.camera.focal_pixels(), 96, 1e-4);
    }
  }
}

TEST(Orientation, IsAppliedOnceToATiffThatOpenCvReads) {
  const cv::Mat1b stored = Noise({9, 7}, CV_8U, 1);
  const Tags main = {{{TIFFTAG_ORIENTATION, 6}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE}}};
  cv::Mat grey;
  cv::extractChannel(Must(DecodeImage(Tiff(stored, main))).pixels, grey, 0);
  EXPECT_EQ(LargestDifference(grey, Exif{6}.Upright(255 - stored)), 0);
}

TEST(ExifLens, ComesFromTheFocalPlaneInEveryFormat) {
  for (const auto& [kind, file] : InEveryFormat(Stored(), {}, FocalPlane()))
    EXPECT_NEAR(Must(DecodeImage(file)).camera.focal_pixels(), 100.25, 1e-4) << kind;
  Tags metric = FocalPlane();
  metric.numbers[EXIFTAG_FOCALPLANERESOLUTIONUNIT] = RESUNIT_CENTIMETER;
  EXPECT_NEAR(JpegWith({}, metric).camera.focal_pixels(), 1.27 * 200.5, 1e-4);
}

TEST(ExifLens, IsFoundFarIntoATiff) {
  const std::string file = Tiff(Noise({300, 200}, CV_8UC3, 1), {}, Equivalent({300, 200}));
  EXPECT_NEAR(Must(DecodeImage(file)).camera.focal_pixels(), 300, 1e-4);
}

TEST(ExifLens, IsDoubtedAfterACropInEveryFormat) {
  for (const auto& [kind, file] : InEveryFormat(Stored(), {}, Equivalent({192, 128}))) {
    const Image image = Must(DecodeImage(file));
    EXPECT_EQ(image.camera.focal_length, 0) << kind;
    EXPECT_THAT(image.lens_doubt, HasSubstr("192x128 and the picture is 96x64")) << kind;
    EXPECT_GT(WithCamera(image, {60}).camera.focal_length, 0);
  }
}

TEST(ExifLens, IsDoubtedWhereItMayBeOutOfDate) {
  const Tags camera = Equivalent({96, 64});
  EXPECT_EQ(JpegWith({}, Equivalent({64, 96})).lens_doubt, "");
  EXPECT_EQ(JpegWith({}, {{{EXIFTAG_PIXELXDIMENSION, 5}, {EXIFTAG_PIXELYDIMENSION, 5}}}).lens_doubt,
            "");
  EXPECT_THAT(
      JpegWith({{{TIFFTAG_IMAGEWIDTH, 400}, {TIFFTAG_IMAGELENGTH, 300}}}, camera).lens_doubt,
      HasSubstr("400x300"));
  Tags zoomed = camera;
  zoomed.numbers[EXIFTAG_DIGITALZOOMRATIO] = 2.5;
  EXPECT_THAT(JpegWith({}, zoomed).lens_doubt, HasSubstr("digital zoom of 2.5"));
  Tags dated = FocalPlane();
  dated.texts[EXIFTAG_DATETIMEORIGINAL] = "2021:06:15 10:30:00";
  EXPECT_EQ(JpegWith({{}, {{TIFFTAG_DATETIME, "2021:06:15 10:30:00"}}}, dated).lens_doubt, "");
  EXPECT_THAT(JpegWith({{}, {{TIFFTAG_DATETIME, "2021:07:01 18:00:00"}}}, dated).lens_doubt,
              HasSubstr("may have been resized"));
  EXPECT_THAT(JpegWith({}, {{{EXIFTAG_FOCALLENGTHIN35MMFILM, 65535}}}).lens_doubt,
              HasSubstr("unlikely field of view"));
}

TEST(ExifLens, DescribesThePictureInsideBars) {
  cv::Mat3b boxed;
  cv::copyMakeBorder(Noise({96, 64}, CV_8UC3, 1), boxed, 32, 32, 0, 0, cv::BORDER_CONSTANT);
  for (const cv::Size declared : {cv::Size(96, 64), {}}) {
    const Image image =
        Must(DecodeImage(WithMetadata(".png", boxed, ExifBlock({}, Equivalent(declared)))));
    const Image picture = Crop(image, FindPicture(image.pixels));
    EXPECT_NEAR(picture.camera.focal_pixels(), 96, 1e-4);
    EXPECT_EQ(picture.lens_doubt, "");
  }
}

}  // namespace
}  // namespace fathom
