#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/model/store.h"
#include "engine/stages/rectify/bars.h"
#include "engine/stream/depth_stream.h"
#include "engine/stream/steady.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

cv::Mat3b Photo(int room = 500) {
  return cv::imread(Rooms(absl::StrCat("new/rgb/room00", room, "_000.jpg")));
}

cv::Mat3b Texture(int seed) {
  cv::Mat3b texture;
  cv::resize(Noise({40, 30}, CV_8UC3, seed), texture, {800, 600}, 0, 0, cv::INTER_CUBIC);
  return texture;
}

cv::Mat3b Grainy(const cv::Mat3b& image, int seed) {
  cv::Mat3b grainy;
  cv::add(image, Noise(image.size(), CV_16SC3, seed, -8, 9), grainy, cv::noArray(), CV_8U);
  return grainy;
}

cv::Mat3b Boxed(const cv::Mat3b& image, int rows, int columns) {
  cv::Mat3b boxed;
  cv::copyMakeBorder(image, boxed, rows, rows, columns, columns,
                     cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  return boxed;
}

TEST(Flow, FindsAPanAndStandsStillUnderNoise) {
  const cv::Mat3b wide = Texture(1);
  const FlowFrame before(wide(cv::Rect(50, 50, 640, 480)));
  for (const cv::Point by : {cv::Point(1, 0), {-7, 10}, {30, -18}}) {
    const Flow flow = ComputeFlow(FlowFrame(wide(cv::Rect(50, 50, 640, 480) + by)), before);
    const cv::Rect inner(20, 20, 120, 80);
    EXPECT_LT(cv::mean(cv::abs(flow.x(inner) - by.x / 4.0))[0], 0.1) << by;
    EXPECT_LT(cv::mean(cv::abs(flow.y(inner) - by.y / 4.0))[0], 0.1) << by;
  }
  EXPECT_EQ(
      MeasureChange(FlowFrame(Grainy(Photo(), 1)), FlowFrame(Grainy(Photo(), 2))).camera_speed, 0);
}

TEST(Steady, LeavesNoGhostBehindAMovingThing) {
  for (const int speed : {4, 16, 60}) {
    std::optional<FlowFrame> before;
    cv::Mat1f steady;
    for (int i = 0; i < 8; ++i) {
      const cv::Rect thing(40 + speed * i, 160, 120, 160);
      const cv::Mat3b image = Texture(1)(cv::Rect(0, 0, 640, 480));
      Texture(2)({{}, thing.size()}).copyTo(image(thing));
      cv::Mat1f truth(image.size(), 1.5f);
      truth(thing) = 0.5f;
      const FlowFrame now(image);
      steady = before ? SteadyDepth(truth, steady, MeasureChange(now, *before), false, 100) : truth;
      before = now;
      EXPECT_LT(LargestDifference(steady, truth), 0.2) << speed << " " << i;
    }
  }
}

TEST(Steady, TakesAnEarlierPlaneOfAnySize) {
  const Change still = MeasureChange(FlowFrame(Photo()), FlowFrame(Photo()));
  for (const cv::Size size : {cv::Size(1, 1), {984, 600}, {448, 280}, {31, 900}}) {
    const cv::Mat1f steady =
        SteadyDepth(cv::Mat1f(280, 462, 2), cv::Mat1f(size, 1), still, false, 2);
    EXPECT_LT(LargestDifference(steady, cv::Mat1f(280, 462, 1.5f)), 1e-3) << size;
  }
}

TEST(Bars, AreFoundUnderNoiseAndSubtitlesButNotInTheDark) {
  const cv::Mat3b picture = Photo() + cv::Scalar::all(40);
  for (const cv::Point bars : {cv::Point(0, 0), {0, 60}, {300, 0}, {20, 45}}) {
    EXPECT_EQ(FindPicture(Grainy(Boxed(picture, bars.y, bars.x), 1)),
              cv::Rect(bars, picture.size()));
  }
  cv::Mat3b subtitled = Boxed(picture, 70, 0);
  cv::putText(subtitled, "Some words below", {170, 595}, cv::FONT_HERSHEY_SIMPLEX, 1,
              cv::Scalar::all(255), 2);
  const cv::Rect inside({0, 70}, picture.size());
  EXPECT_EQ(FindPicture(subtitled), inside);
  EXPECT_EQ(FollowPicture(cv::Mat3b::zeros(subtitled.size()), inside), inside);

  cv::Mat3b night = cv::Mat3b::zeros(480, 640);
  EXPECT_EQ(FindPicture(night).size(), night.size());
  cv::circle(night, {200, 130}, 50, cv::Scalar::all(200), cv::FILLED);
  EXPECT_EQ(FindPicture(night).size(), night.size());
}

class Stream : public testing::Test {
 protected:
  static StreamedFrame Next(DepthStream& stream, const cv::Mat3b& image) {
    return stream.Next({image, {image.size()}});
  }

  StreamedFrame Alone(const cv::Mat3b& image) const {
    DepthStream stream(model, {});
    return Next(stream, image);
  }

  const Model model = Must(LoadVersion(Rooms("models"), 1));
};

TEST_F(Stream, AStillSceneFlickersUnderAThirdAsMuch) {
  for (const Method method : MethodsOf(model)) {
    const auto flicker = [&](bool steady) {
      DepthStream stream(model, {.method = method}, {.steady = steady});
      cv::Mat1f before = Next(stream, Grainy(Photo(), 0)).estimate.depth_m;
      double sum = 0;
      for (int i = 1; i < 16; ++i) {
        const StreamedFrame frame = Next(stream, Grainy(Photo(), i));
        EXPECT_FALSE(frame.cut);
        sum += cv::norm(frame.estimate.depth_m, std::exchange(before, frame.estimate.depth_m),
                        cv::NORM_L1);
      }
      return sum;
    };
    EXPECT_LT(flicker(true), flicker(false) / 3) << Name(method);
  }
}

TEST_F(Stream, NothingCrossesACut) {
  DepthStream stream(model, {});
  for (int room = 500; room < 512; ++room) {
    const StreamedFrame first = Next(stream, Photo(room));
    const StreamedFrame alone = Alone(Photo(room));
    EXPECT_TRUE(first.cut) << room;
    EXPECT_EQ(LargestDifference(first.estimate.depth_m, alone.estimate.depth_m), 0);
    EXPECT_EQ(first.scene.range.near_m, alone.scene.range.near_m);
    EXPECT_FALSE(Next(stream, Grainy(Photo(room), 1)).cut);
  }
  for (const cv::Size size : {cv::Size(1, 1), {700, 3}, {5, 9}}) {
    EXPECT_TRUE(Next(stream, Noise(size, CV_8UC3, 1)).cut);
    EXPECT_TRUE(cv::checkRange(Next(stream, Noise(size, CV_8UC3, 1)).estimate.depth_m, true,
                               nullptr, 0.1, 50));
  }
}

TEST_F(Stream, AFrameThatADecoderReducedToTheShotsSizeBeginsAnother) {
  DepthStream stream(model, {});
  Next(stream, Photo());
  EXPECT_TRUE(stream.Next({Photo(), {{1280, 959}}}).cut);
  EXPECT_FALSE(stream.Next({Photo(), {{1280, 959}}}).cut);
}

TEST_F(Stream, BarsStayFlatAndChangeNothing) {
  const cv::Mat3b picture = Photo() + cv::Scalar::all(40);
  const StreamedFrame boxed = Alone(Boxed(picture, 60, 100));
  const StreamedFrame plain = Alone(picture);
  EXPECT_EQ(boxed.estimate.image_size, cv::Size(840, 600));
  EXPECT_EQ(cv::countNonZero(boxed.estimate.depth_m.rowRange(0, 60) != plain.scene.range.far_m), 0);
  const cv::Mat3b left =
      RenderStereo(boxed.scene, {.strength_percent = 2 * 640.0 / 840}).colRange(0, 840);
  EXPECT_GT(cv::PSNR(left, Boxed(RenderStereo(plain.scene).colRange(0, 640), 60, 100)), 60);
  EXPECT_EQ(cv::norm(left.colRange(0, 100)) + cv::norm(left.colRange(740, 840)), 0);
}

TEST_F(Stream, AMeasurementCarriesToLaterFramesWithAWideningIntervalUntilACut) {
  DepthStream stream(model, {.uncertainty = true});
  const auto next = [&](int room, int shift, const Measurements& measurements = {}) {
    const Image image{Photo(room).colRange(shift, shift + 600).clone(), {{600, 480}}};
    return stream.Next(image, measurements).estimate;
  };
  const auto at = [](const cv::Mat1f& map, int x) { return map(map.rows / 2, map.cols * x / 600); };
  const float twice_m = 2 * at(next(500, 0).depth_m, 300);
  Estimate last = next(500, 0, {.points = {{{300, 240}, twice_m}}});
  EXPECT_EQ(last.verdict, Verdict::kMeasuredDepth);
  for (int shift = 4; shift <= 20; shift += 4) {
    const Estimate now = next(500, shift);
    EXPECT_EQ(now.verdict, Verdict::kMeasuredDepth);
    EXPECT_TRUE(now.evidence.carried);
    EXPECT_NEAR(at(now.depth_m, 300 - shift) / twice_m, 1, 0.12);
    EXPECT_GT(at(now.uncertainty, 300 - shift), at(last.uncertainty, 304 - shift));
    last = now;
  }
  const Estimate after_cut = next(503, 0);
  EXPECT_FALSE(after_cut.evidence.carried);
  EXPECT_FALSE(TextOf(after_cut.verdict).metric);
}

}  // namespace
}  // namespace fathom
