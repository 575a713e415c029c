#include "engine/stages/cues/cues.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/support/support.h"

namespace fathom {
namespace {

CueSource Source(const cv::Mat3b& image) { return CueSource(MakeFrame({image, {image.size()}})); }

constexpr int kMiddlePatch = 7 * kPatchGrid.width + 10;

TEST(Cues, BlurRisesWithRealDefocus) {
  const cv::Mat3b photo = cv::imread(RoomPhoto());
  Eigen::VectorXf before = BlurCue(Source(photo)).col(0);
  const auto textured = (BlurCue(Source(photo)).col(1).array() > 4).eval();
  ASSERT_GT(textured.count(), 30);
  for (const int radius : {2, 4, 7}) {
    cv::Mat1f disc = cv::getStructuringElement(cv::MORPH_ELLIPSE, {2 * radius + 1, 2 * radius + 1});
    cv::Mat3b defocused;
    cv::filter2D(photo, defocused, -1, disc / cv::sum(disc)[0]);
    const Eigen::VectorXf after = BlurCue(Source(defocused)).col(0);
    EXPECT_GT((textured && after.array() > before.array()).count(), 0.9 * textured.count())
        << radius;
    before = after;
  }
}

TEST(Cues, BlurIsAnEdgesWidthWhateverItsContrast) {
  for (const int contrast : {90, 240}) {
    cv::Mat3b edge(240, 320, cv::Vec3b());
    edge.colRange(168, 320) = cv::Vec3b::all(contrast);
    cv::GaussianBlur(edge, edge, {}, 1.5);
    // With the gradient's own width.
    EXPECT_NEAR(BlurCue(Source(edge))(kMiddlePatch, 0), 1.7, 0.15);
  }
}

TEST(Cues, ColourMatchesOpenCv) {
  const cv::Vec3b bgr(200, 120, 60);
  const RowVector cue = ColourCue(Source(cv::Mat3b(240, 320, bgr))).row(kMiddlePatch);
  cv::Mat3f hsv;
  cv::Mat3f lab;
  cv::cvtColor(cv::Mat3f(1, 1, cv::Vec3f(bgr) / 255), hsv, cv::COLOR_BGR2HSV);
  cv::cvtColor(cv::Mat3f(1, 1, cv::Vec3f(bgr) / 255), lab, cv::COLOR_BGR2Lab);
  RowVector expected(12);
  expected << hsv(0)[0] / 360, hsv(0)[1], hsv(0)[2], lab(0)[0] / 100, 0, 0, 1, 0, 0, 0, 0, 1;
  EXPECT_LT((cue - expected).cwiseAbs().maxCoeff(), 0.005);
}

TEST(Cues, TextureOfStripesIsAsWorkedByHand) {
  cv::Mat3b stripes(240, 320);
  stripes.forEach([](cv::Vec3b& pixel, const int* at) { pixel = cv::Vec3b::all(at[0] % 2 * 100); });
  const RowVector cue = TextureCue(Source(stripes)).row(kMiddlePatch);
  EXPECT_FLOAT_EQ(cue[0], std::sqrt(0.5f));
  EXPECT_FLOAT_EQ(cue[0b01110111], std::sqrt(0.5f));
  EXPECT_FLOAT_EQ(cue[256], std::log1p(2500.0f));
  EXPECT_FLOAT_EQ(cue[257], 1);
}

TEST(Cues, HaveTheirListedLengthsAndIgnoreABorder) {
  const cv::Mat3b photo = cv::imread(RoomPhoto());
  cv::Mat3b framed = photo.clone();
  cv::rectangle(framed, {0, 0, 640, 480}, cv::Scalar::all(255), 16);
  const Cues cues = MeasureCues(MakeFrame({photo}));
  for (int i = 0; i < kCueCount; ++i) EXPECT_EQ(cues[i].cols(), kCues[i].length);
  EXPECT_TRUE(MeasureCues(MakeFrame({framed})) == cues);
}

}  // namespace
}  // namespace fathom
