#include "engine/io/formats/picture_file.h"

#include "engine/io/image/original.h"
#include "tests/engine/io/image_files.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

TEST(PictureFile, KeepsTheProfileTheStoredColoursAndTheCaptureTime) {
  const cmsCIExyY white{0.3127, 0.329, 1};
  const cmsCIExyYTRIPLE wide{{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
  cmsToneCurve* gamma = cmsBuildGamma(nullptr, 2.2);
  const std::array curves = {gamma, gamma, gamma};
  const PictureTags tags{{SavedProfile(cmsCreateRGBProfile(&white, &wide, curves.data()))},
                         {.taken = "2021:06:15 10:30:00", .taken_zone = "+02:00"}};
  cmsFreeToneCurve(gamma);
  const cv::Mat3b green(32, 48, cv::Vec3b(20, 230, 20));  // sRGB can't show it.
  for (const std::string extension : {".jpg", ".png", ".webp", ".avif"}) {
    SCOPED_TRACE(extension);
    Original original;
    const Image image =
        Must(DecodeWithOriginal(Must(EncodePicture(extension, green, tags)), {}, 10, original));
    EXPECT_EQ(original.colour.icc, tags.colour.icc);
    EXPECT_LE(LargestDifference(original.pixels, green), 2);
    EXPECT_EQ(image.pixels(0)[2], 0);
    EXPECT_EQ(image.exif.taken, tags.exif.taken);
    EXPECT_EQ(image.exif.taken_zone, tags.exif.taken_zone);
  }
}

}  // namespace
}  // namespace fathom
