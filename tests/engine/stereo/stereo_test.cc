#include "engine/stereo/stereo.h"

#include <opencv2/imgproc.hpp>

#include "engine/base/camera.h"
#include "engine/rooms/render.h"
#include "engine/stereo/anaglyph.h"
#include "engine/stereo/eyes.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

std::array<cv::Mat3b, 2> Eyes(const cv::Mat3b& image, const cv::Mat1f& shift) {
  std::array eyes = {cv::Mat3b(image.size()), cv::Mat3b(image.size())};
  RenderEyes(image, shift, eyes[0], eyes[1]);
  return eyes;
}

// The left eye's pixel, by searching the whole row.
cv::Vec3b PlainPixel(const cv::Mat3b& row, const cv::Mat1f& shift, int target) {
  const auto at = [&](int x) { return std::clamp(x, 0, row.cols - 1); };
  int x = -100;
  while (x + 1 + static_cast<double>(shift(at(x + 1))) <= target) ++x;
  const double gap = std::min(1.0 + shift(at(x + 1)) - shift(at(x)), 1.5);
  const double t = std::max(1 - (x + 1.0 + shift(at(x + 1)) - target) / gap, 0.0);
  const auto p = [&](int i) { return cv::Vec3d(row(at(x + i))); };
  return p(0) + 0.5 * t *
                    (p(1) - p(-1) +
                     t * (2 * p(-1) - 5 * p(0) + 4 * p(1) - p(2) +
                          t * (3 * (p(0) - p(1)) + p(2) - p(-1))));
}

TEST(Eyes, MatchAPlainSearchAndMirrorEachOther) {
  OnEveryInstructionSet([] {
    for (int seed = 0; seed < 120; ++seed) {
      const int width = 1 + seed * seed / 70;
      const cv::Mat3b row = Noise({width, 1}, CV_8UC3, seed);
      cv::Mat1f shift;
      cv::resize(Noise({1 + seed % 30, 1}, CV_32F, seed, -(seed % 41), 0.1 + seed % 23), shift,
                 row.size(), 0, 0, seed % 2);
      cv::Mat3b plain(row.size());
      for (int x = 0; x < width; ++x) plain(x) = PlainPixel(row, shift, x);
      ASSERT_LE(LargestDifference(Eyes(row, shift)[0], plain), 1) << seed;
      for (cv::Mat mirrored : std::array<cv::Mat, 3>{row, shift, plain})
        cv::flip(mirrored, mirrored, 1);
      ASSERT_LE(LargestDifference(Eyes(row, shift)[1], plain), 1) << seed;
    }
  });
}

TEST(Eyes, TenBitsAreEightWithFinerSteps) {
  const cv::Mat3b image = Noise({131, 7}, CV_8UC3, 1);
  const cv::Mat1f shift = Noise({131, 7}, CV_32F, 2, -4, 4);
  cv::Mat deep;
  image.convertTo(deep, CV_16U, 1023 / 255.0);
  OnEveryInstructionSet([&] {
    cv::Mat left(deep.size(), deep.type());
    RenderEyes(deep, shift, left, left.clone());
    EXPECT_EQ(cv::norm(left, cv::NORM_INF), 1023);
    left.convertTo(left, CV_8U, 255 / 1023.0);
    EXPECT_LE(LargestDifference(left, Eyes(image, shift)[0]), 1);
  });
}

TEST(Eyes, SeeWhatACameraBesideTheFirstSees) {
  constexpr float kAside = 0.03f;
  for (int seed = 0; seed < 3; ++seed) {
    const Room room = MakeRoom(seed);
    const Viewpoint viewpoint = MakeViewpoint(room, seed);
    const Rendering middle = Render(room, viewpoint);
    const auto eyes =
        Eyes(middle.image, kAside * FocalPixels(640, viewpoint.fov_degrees) / middle.depth_m);
    EXPECT_GT(cv::PSNR(eyes[0], Render(room, Sidestep(viewpoint, -kAside)).image), 32);
    EXPECT_GT(cv::PSNR(eyes[1], Render(room, Sidestep(viewpoint, kAside)).image), 32);
  }
}

class Card : public testing::Test {
 protected:
  Card() {
    scene.image(card).setTo(red);
    scene.depth_m(card) = 1;
  }

  static cv::Rect RedIn(const cv::Mat3b& eye) {
    cv::Mat1b reds;
    cv::extractChannel(eye, reds, 2);
    const cv::Rect box = cv::boundingRect(reds > 150);
    EXPECT_EQ(cv::countNonZero(reds > 150), box.area()) << "cracks or stray pixels";
    return box;
  }

  const cv::Rect card{400, 20, 200, 40};
  const cv::Vec3b red{0, 0, 255};
  Scene scene{cv::Mat3b(100, 1000, cv::Vec3b(255, 0, 0)), cv::Mat1f(100, 1000, 5.0f), {1, 5}};
};

TEST_F(Card, MovesWholeAndLeavesOnlyBackground) {
  const cv::Mat3b pair = RenderStereo(scene);
  EXPECT_EQ(RedIn(pair.colRange(0, 1000)), card + cv::Point(5, 0));
  EXPECT_EQ(RedIn(pair.colRange(1000, 2000)), card - cv::Point(5, 0));
  EXPECT_EQ(RedIn(RenderStereo(scene, {Layout::kSbs, 4, 0}).colRange(0, 1000)),
            card + cv::Point(20, 0));
  EXPECT_EQ(RedIn(RenderStereo(scene, {Layout::kSbs, 4, 1}).colRange(0, 1000)), card);
}

TEST_F(Card, StaysWholeThoughItsEstimatedOutlineIsRagged) {
  for (int y = card.y; y < card.br().y; y += 2) scene.depth_m(cv::Rect(card.x, y, 3, 1)) = 5;
  EXPECT_EQ(RedIn(RenderStereo(scene).colRange(0, 1000)), card + cv::Point(5, 0));
}

TEST_F(Card, IsNotSmearedByABlurredOutline) {
  cv::Mat1f inverse = 1 / scene.depth_m;
  cv::blur(inverse, inverse, {15, 1});
  scene.depth_m = 1 / inverse;
  EXPECT_EQ(RedIn(RenderStereo(scene).colRange(0, 1000)), card + cv::Point(5, 0));
}

TEST_F(Card, EachLayoutHasTheLeftEyeFirst) {
  EXPECT_EQ(RedIn(RenderStereo(scene, {Layout::kTb}).rowRange(100, 200)), card - cv::Point(5, 0));
  EXPECT_EQ(RedIn(RenderStereo(scene, {Layout::kHalfTb}).rowRange(0, 50)),
            cv::Rect(405, 10, 200, 20));
  EXPECT_EQ(RedIn(RenderStereo(scene, {Layout::kHalfSbs, 4}).colRange(0, 500)),
            cv::Rect(205, 20, 100, 40));
  EXPECT_EQ(RedIn(RenderStereo(scene, {Layout::kAnaglyph})), card + cv::Point(5, 0));
  const cv::Mat3b rgbd = RenderStereo(scene, {Layout::kRgbd});
  EXPECT_EQ(LargestDifference(rgbd.colRange(0, 1000), scene.image), 0);
  EXPECT_EQ(RedIn(rgbd.colRange(1000, 2000)), card);
}

TEST(Stereo, AnySizeAtNoStrengthIsThePictureTwice) {
  for (const cv::Size size : {cv::Size(1, 1), {3, 2}, {17, 31}, {2, 300}}) {
    const Scene scene{Noise(size, CV_8UC3, 1), Noise({32, 24}, CV_32F, 2, 1, 9)};
    EXPECT_EQ(
        LargestDifference(RenderStereo(scene, {Layout::kSbs, 0}), cv::repeat(scene.image, 1, 2)),
        0);
    for (int i = 0; i < kLayoutNames.size(); ++i) {
      const auto layout = static_cast<Layout>(i);
      EXPECT_EQ(RenderStereo(scene, {layout, 10}).size(), StereoSize(size, layout));
    }
  }
}

TEST(Stereo, DeepPicturesShrinkToTheMeansOfTheirAreas) {
  const cv::Mat deep = Noise({60, 24}, CV_16UC3, 1, 0, 1024);
  for (const cv::Size size : {cv::Size(30, 24), {60, 12}, {15, 6}, {1, 1}, {31, 24}}) {
    cv::Mat expected;
    cv::resize(deep, expected, size, 0, 0, cv::INTER_AREA);
    EXPECT_LE(LargestDifference(ResizePicture(deep, size), expected), 1) << size;
  }
}

TEST(Anaglyph, IsDuboisInLinearLight) {
  const cv::Matx33d from_left(0.437, 0.449, 0.164, -0.062, -0.062, -0.024, -0.048, -0.050, -0.017);
  const cv::Matx33d from_right(-0.011, -0.032, -0.007, 0.377, 0.761, 0.009, -0.026, -0.093, 1.234);
  const auto light = [](const cv::Vec3b& bgr) {
    cv::Vec3d rgb = cv::Vec3d(bgr[2], bgr[1], bgr[0]) / 255;
    for (double& x : rgb.val) x = x > 0.04045 ? std::pow((x + 0.055) / 1.055, 2.4) : x / 12.92;
    return rgb;
  };
  const cv::Mat3b left = Noise({37, 9}, CV_8UC3, 1);
  const cv::Mat3b right = Noise({37, 9}, CV_8UC3, 2);
  cv::Mat3b plain(left.size());
  for (int i = 0; i < plain.total(); ++i) {
    cv::Vec3d rgb = from_left * light(left(i)) + from_right * light(right(i));
    for (double& x : rgb.val) x = x > 0.0031308 ? 1.055 * std::pow(x, 1 / 2.4) - 0.055 : 12.92 * x;
    plain(i) = cv::Vec3d(rgb[2], rgb[1], rgb[0]) * 255;
  }
  OnEveryInstructionSet([&] {
    const cv::Mat3b mixed(left.size());
    MixAnaglyph(left, right, mixed);
    EXPECT_LE(LargestDifference(mixed, plain), 1);
  });
}

}  // namespace
}  // namespace fathom
