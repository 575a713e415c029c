#include "engine/own_depth.h"

#include <opencv2/imgproc.hpp>

#include "engine/io/formats/encode.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

// A red card at 1 m stands before a blue wall at 5 m.
class OwnDepth : public testing::Test {
 protected:
  OwnDepth() {
    image.pixels(card).setTo(cv::Vec3b(0, 0, 255));
    millimetres(card).setTo(1000);
  }

  cv::Mat Pair(const std::string& file, const OwnDepthOptions& options = {}) const {
    return RenderStereo(Must(SceneWithDepthFile(image, file, options)));
  }

  const cv::Rect card{203, 101, 200, 150};
  const Image image{cv::Mat3b(480, 640, cv::Vec3b(255, 0, 0)), {{640, 480}}};
  const cv::Mat1w millimetres = cv::Mat1w(480, 640, 5000);
};

TEST_F(OwnDepth, EveryFormOfOneMapGivesOnePair) {
  const cv::Mat expected = Pair(Encoded(".png", millimetres));
  EXPECT_EQ(LargestDifference(expected, cv::repeat(image.pixels, 1, 2)), 255);
  const cv::Mat1f metres = cv::Mat1f(millimetres) / 1000;
  const cv::Mat1b grey = metres < 2;
  cv::Mat1w deep_grey;
  grey.convertTo(deep_grey, CV_16U, 257);
  for (const cv::Mat& pair :
       {Pair(Encoded(".tif", metres)), Pair(Encoded(".png", cv::Mat1w(millimetres * 5)), {5000}),
        Pair(Encoded(".png", grey)), Pair(EncodeGrey(metres, {1, 5}, 16)),
        Pair(Encoded(".png", deep_grey), {.grey = true}),
        Pair(Encoded(".tif", cv::Mat1f(37 / metres)), {.grey = true})}) {
    EXPECT_LE(LargestDifference(pair, expected), 1);
  }
}

TEST_F(OwnDepth, AShadowTakesTheFartherSideAndTheSkyIsFar) {
  const cv::Mat1f whole = Must(SceneWithDepth(image, millimetres, {})).depth_m;
  millimetres(cv::Rect(card.x - 9, card.y, 9, card.height)).setTo(0);
  millimetres.rowRange(0, card.y).setTo(0);
  millimetres.rowRange(470, 480).setTo(65535);
  EXPECT_EQ(LargestDifference(Must(SceneWithDepth(image, millimetres, {})).depth_m, whole), 0);
  EXPECT_THAT(SceneWithDepth(image, millimetres.row(0), {}).status().message(),
              HasSubstr("no pixel"));
  EXPECT_THAT(SceneWithDepth(image, millimetres.t(), {}).status().message(),
              HasSubstr("on its side"));
}

TEST_F(OwnDepth, ACoarseMapSnapsToTheImagesEdges) {
  cv::Mat1w coarse;
  cv::resize(millimetres, coarse, {160, 120}, 0, 0, cv::INTER_NEAREST);
  const auto misplaced = [&](const cv::Mat& depth, double middle) {
    cv::Mat enlarged;
    cv::resize(depth, enlarged, millimetres.size());
    return cv::countNonZero((enlarged < middle) ^ (millimetres < 2000));
  };
  EXPECT_LT(misplaced(Must(SceneWithDepth(image, coarse, {})).depth_m, 3),
            misplaced(coarse, 3000) / 2);
}

}  // namespace
}  // namespace fathom
