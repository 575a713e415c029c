#include "trainer/ingest/training_set.h"

#include <opencv2/imgcodecs.hpp>

#include "tests/support/support.h"

namespace fathom {
namespace {

TEST(TrainingSet, GivesThePictureInsideBarsWithItsDepthAndItsLens) {
  const TempDir temp;
  const cv::Mat3b picture = cv::imread(RoomPhoto()) + cv::Scalar::all(40);
  cv::Mat3b image;
  cv::copyMakeBorder(picture, image, 0, 0, 160, 0, cv::BORDER_CONSTANT);
  cv::Mat1w depth(240, 400, 9000);
  depth.colRange(80, 400) = 2000;
  const PairFiles files{.image = temp.Write("a.jpg", Encoded(".jpg", image)),
                        .depth = temp.Write("a.png", Encoded(".png", depth)),
                        .calibration = CameraCalibration{{500, 500}}};
  TrainingSet set{.pairs = {{files}}};
  const Pair pair = Must(set.Read(0));
  EXPECT_EQ(LargestDifference(pair.depth_m, cv::Mat1f(240, 320, 2.0f)), 0);
  const double side = std::sqrt(640 * 480);
  for (const Frame& frame : {pair.frame, Must(set.ReadFrame(0))}) {
    EXPECT_GT(cv::PSNR(frame.image.pixels, picture), 40);
    EXPECT_FLOAT_EQ(frame.image.camera.focal_length, 500 / side);
  }
  set.camera.fov_degrees = 90;  // It spans the bars too.
  for (const Frame& frame : {Must(set.Read(0)).frame, Must(set.ReadFrame(0))})
    EXPECT_FLOAT_EQ(frame.image.camera.focal_length, 400 / side);
}

}  // namespace
}  // namespace fathom
