#include "engine/stages/rectify/bars.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/dataset/pair.h"
#include "engine/estimator.h"
#include "engine/model/store.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/rectify/crop.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

cv::Mat3b Photo() { return cv::imread(RoomPhoto()) * 0.6 + cv::Scalar::all(40); }

struct Bars {
  int top, bottom, left, right;
  cv::Scalar colour;

  cv::Mat Around(const cv::Mat& picture) const {
    cv::Mat whole;
    cv::copyMakeBorder(picture, whole, top, bottom, left, right, cv::BORDER_CONSTANT, colour);
    return whole;
  }
  cv::Rect picture() const { return {left, top, 640, 480}; }
};

TEST(Bars, AreFoundOnAnySideAndInAnyColourThroughJpeg) {
  cv::RNG random(1);
  for (int sides = 1; sides < 16; ++sides) {
    for (const cv::Scalar& colour : {cv::Scalar(), cv::Scalar::all(255), cv::Scalar(0, 170, 0)}) {
      const auto thickness = [&](int side) {
        return (sides >> side & 1) * random.uniform(50, 400);
      };
      const Bars bars{thickness(0), thickness(1), thickness(2), thickness(3), colour};
      if (bars.bottom == 0 && bars.top > 0 && colour[0] > 0) continue;  // That could be sky.
      const Image image =
          Must(DecodeStill(Encoded(".jpg", bars.Around(Photo())), {.enough = {160, 120}}));
      const cv::Rect found = FindPicture(image.pixels);
      // JPEG smears a colour by a pixel.
      EXPECT_LE(std::max(cv::norm(found.tl() - bars.picture().tl()),
                         cv::norm(found.br() - bars.picture().br())),
                colour[1] == 170 ? 1.5 : 0)
          << found << bars.picture() << colour;
    }
  }
}

TEST(Bars, AreFoundInsideBarsOfAnotherColour) {
  const cv::Mat3b twice =
      Bars{0, 0, 90, 90, cv::Scalar::all(255)}.Around(Bars{60, 60}.Around(Photo()));
  EXPECT_EQ(FindPicture(twice), cv::Rect(90, 60, 640, 480));
}

TEST(Bars, AreNotASkyAThinBorderAnObjectOrADarkRoom) {
  const auto untouched = [](const cv::Mat3b& image) {
    return FindPicture(image).size() == image.size();
  };
  EXPECT_TRUE(untouched(Bars{200, 0, 0, 0, cv::Scalar::all(255)}.Around(Photo())));
  EXPECT_TRUE(untouched(Bars{7, 7, 8, 8, cv::Scalar::all(255)}.Around(Photo())));
  for (const int level : {0, 255}) {
    const cv::Mat1b disc = cv::Mat1b::zeros(480, 640);
    cv::circle(disc, {320, 240}, 180, 255, cv::FILLED);
    EXPECT_TRUE(untouched(Photo().setTo(level, ~disc))) << level;
  }
  cv::Mat3b dusk = Photo();
  for (int y = 0; y < dusk.rows; ++y) dusk.row(y) *= std::clamp((y - 100) / 200.0, 0.0, 1.0);
  EXPECT_TRUE(untouched(dusk));
}

TEST(Bars, LeaveTheDepthOfThePictureAsItWas) {
  const Model model = Must(LoadVersion(Rooms("models"), 1));
  const Estimate plain = Must(
      EstimateDepth(model, Encoded(".png", Photo()), {.fov_degrees = 50, .uncertainty = true}));
  const Bars bars{100, 30, 0, 200};
  const Estimate boxed = Must(
      EstimateDepth(model, Encoded(".png", bars.Around(Photo())),
                    {.fov_degrees = FovDegrees(840, FocalPixels(640, 50)), .uncertainty = true}));
  EXPECT_EQ(boxed.image_size, cv::Size(840, 610));
  EXPECT_EQ(boxed.verdict, plain.verdict);
  EXPECT_LT(
      LargestDifference(boxed.depth_m(bars.picture()), ResizePlane(plain.depth_m, {640, 480})),
      1e-3);
  EXPECT_TRUE(cv::checkRange(boxed.depth_m, true, nullptr, 0.1, 50));
  EXPECT_EQ(boxed.uncertainty(0, 0), kBarUncertainty);
}

TEST(Bars, AreCroppedFromAPairWhetherOrNotItsDepthHasThem) {
  const TempDir temp;
  const cv::Mat1w depth = Noise({320, 240}, CV_16U, 1, 1000, 5000);
  const fs::path image = temp.Write("a.png", Encoded(".png", Bars{120, 40}.Around(Photo())));
  for (const cv::Mat& stored : {Bars{60, 20, 0, 0, 777}.Around(depth), cv::Mat(depth)}) {
    const Pair whole = Must(ReadPair({image, temp.Write("d.png", Encoded(".png", stored))}, 1000));
    ASSERT_EQ(whole.depth_m.size(), cv::Size(320, 320));
    EXPECT_EQ(cv::countNonZero(whole.depth_m), depth.total());
    const Pair pair = Rectified(whole);
    EXPECT_EQ(LargestDifference(pair.frame.image.pixels, Photo()), 0);
    EXPECT_LT(LargestDifference(pair.depth_m * 1000, cv::Mat1f(depth)), 0.01);
  }
}

}  // namespace
}  // namespace fathom
