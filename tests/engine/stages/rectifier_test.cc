#include "engine/stages/rectify/rectifier.h"

#include <opencv2/imgproc.hpp>

#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "engine/estimator.h"
#include "engine/model/store.h"
#include "engine/rooms/render.h"
#include "engine/simd/sample.h"
#include "engine/stream/depth_stream.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

constexpr double kFocal = 630;
const CameraCalibration kBarrel{
    {kFocal, kFocal, 325, 235}, {640, 480}, {LensModel::kBrownConrady, {-0.3}}};
// Its corners lie 100 degrees from the axis.
const CameraCalibration kFisheye{{230, 230, 320, 240}, {640, 480}, {LensModel::kFisheye, {}}};

Image Through(const CameraCalibration& lens, const cv::Mat3b& pixels) {
  return WithCamera({pixels, {pixels.size()}}, {.calibration = lens});
}

cv::Mat1f Log(const cv::Mat1f& plane) {
  cv::Mat1f logarithm;
  cv::log(plane, logarithm);
  return logarithm;
}

TEST(Rectifier, SamplesColoursAsPlanesAreSampled) {
  const cv::Mat3b image = cv::Mat3b(Noise({40, 30}, CV_8UC3, 1))({3, 0, 37, 30});
  const cv::Mat1f x = Noise({53, 9}, CV_32F, 2, -5, 45);
  const cv::Mat1f y = Noise({53, 9}, CV_32F, 3, -5, 35);
  OnEveryInstructionSet([&] {
    cv::Mat3b colours;
    SampleBilinear(image, x, y, colours);
    for (int channel = 0; channel < 3; ++channel) {
      cv::Mat plane;
      cv::Mat1f expected;
      cv::extractChannel(image, plane, channel);
      SampleBilinear(cv::Mat1f(plane), x, y, expected);
      cv::extractChannel(colours, plane, channel);
      EXPECT_LE(LargestDifference(cv::Mat1f(plane), expected), 1.01);
    }
  });
}

TEST(Rectifier, ASmoothWarpIsSampledExactlyUpToTheEdges) {
  cv::Mat1f ramp(20, 70);
  cv::Mat1f x(30, 80);
  cv::Mat1f y(30, 80);
  for (auto at = ramp.begin(); at != ramp.end(); ++at) *at = 100 * at.pos().y + at.pos().x;
  for (int i = 0; i < x.total(); ++i) {
    const auto [row, column] = std::div(i, x.cols);
    x(i) = 1.1f * column - 0.2f * row;
    y(i) = 0.8f * row - 0.07f * column;
  }
  OnEveryInstructionSet([&] {
    cv::Mat1f sampled;
    SampleBilinear(ramp, x, y, sampled);
    const cv::Mat1f expected = 100 * cv::min(cv::max(y, 0), 19) + cv::min(cv::max(x, 0), 69);
    EXPECT_LT(LargestDifference(sampled, expected), 1e-3);
  });
}

TEST(Rectifier, LeavesAnIdealCameraAlone) {
  const Image image = Through({{520, 521, 325, 250}}, Noise({640, 480}, CV_8UC3, 1));
  const Image rectified = Rectifier(image).Rectify(image);
  EXPECT_EQ(rectified.pixels.data, image.pixels.data);
  EXPECT_EQ(rectified.size(), image.size());
  EXPECT_EQ(rectified.camera.focal_length, image.camera.focal_length);
}

TEST(Rectifier, SquarePixelsKeepEveryRay) {
  const Image image = Through({{500, 400, 150, 400}}, cv::Mat3b(480, 640));
  const Camera square = Rectifier(image).Rectify(image).camera;
  EXPECT_EQ(square.size, cv::Size(512, 480));
  EXPECT_LT(cv::norm(square.Ray({-0.5, -0.5}) - image.camera.Ray({-0.5, -0.5})), 1e-5);
}

TEST(Rectifier, LeavesOutBlackAroundThePicture) {
  cv::Mat3b pixels = Noise({640, 480}, CV_8UC3, 1, 100, 200);
  const Camera camera = Through(kBarrel, pixels).camera;
  for (auto pixel = pixels.begin(); pixel != pixels.end(); ++pixel) {
    const cv::Point3d ray = camera.Ray(pixel.pos());
    if (std::abs(ray.x) > 0.4 || std::abs(ray.y) > 0.3) *pixel = {};
  }
  const Image image = Through(kBarrel, pixels);
  EXPECT_NEAR(Rectifier(image).Rectify(image).camera.fov_degrees(), FovDegrees(0.8, 1), 0.5);
}

TEST(Rectifier, StraightensLines) {
  cv::Mat3b pixels(480, 640);
  const Camera camera = Through(kBarrel, pixels).camera;
  for (auto pixel = pixels.begin(); pixel != pixels.end(); ++pixel)
    *pixel = cv::Vec3b::all(camera.Ray(pixel.pos()).x > 0.45 ? 200 : 100);
  const Image image = Through(kBarrel, pixels);
  const cv::Mat3b rectified = Rectifier(image).Rectify(image).pixels;
  const auto edge = [&](int y) { return cv::countNonZero(rectified.row(y).reshape(1) < 150) / 3; };
  for (int y = 50; y < rectified.rows - 50; y += 20)
    EXPECT_NEAR(edge(y), edge(rectified.rows / 2), 1);
}

TEST(Rectifier, DepthComesBackWhereItWas) {
  cv::Mat1f depth_m;
  cv::resize(Noise({6, 5}, CV_32F, 1, 1, 3), depth_m, {640, 480});
  for (const CameraCalibration& lens : {kBarrel, kFisheye}) {
    const Rectifier rectifier(Through(lens, cv::Mat3b(480, 640, cv::Vec3b::all(100))));
    const cv::Mat1f back =
        rectifier.RestoreLogDepth(Log(cv::max(rectifier.RectifyMeasured(depth_m), 0.1)));
    ASSERT_EQ(back.size(), depth_m.size());
    const cv::Rect inner(50, 50, 540, 380);
    EXPECT_LT(LargestDifference(back(inner), Log(depth_m)(inner)), 0.05) << lens.intrinsics.fx;
  }
}

TEST(Rectifier, AnyValidLensGivesFiniteDepthToTheCorners) {
  const Model model = Must(LoadVersion(Rooms("models"), 1));
  const Room room = MakeRoom(500);
  Viewpoint viewpoint = MakeViewpoint(room, 1);
  viewpoint.size = {160, 120};
  const cv::Mat3b pixels = Render(room, viewpoint).image;
  cv::RNG random(1);
  for (int trial = 0; trial < 24; ++trial) {
    Distortion::Coefficients k{};
    for (int i = 0; i < 4; ++i)
      k[i] = random.uniform(-1.0, 1.0) * std::pow(10, random.uniform(-3, 4));
    const double focal = std::exp(random.uniform(2.5, 7.0));
    const EstimateOptions options{
        .method = Method::kTransfer,
        .uncertainty = true,
        .calibration = {
            {{focal, focal * random.uniform(0.5, 2.0), random.uniform(-300.0, 400.0), 60},
             {},
             {trial % 2 == 0 ? LensModel::kFisheye : LensModel::kBrownConrady, k}}}};
    Must(CheckOptions(model, options));
    Must(CheckFits(options, pixels.size()));
    const Estimate estimate = EstimateImage(model, {pixels, {pixels.size()}}, options);
    EXPECT_EQ(estimate.image_size, pixels.size());
    EXPECT_TRUE(cv::checkRange(estimate.depth_m, true, nullptr, 1e-3, 1e4)) << trial;
    EXPECT_TRUE(cv::checkRange(estimate.uncertainty, true, nullptr, 0, 100)) << trial;
  }
}

TEST(Rectifier, ADistortedViewOfARecordedPlaceRegistersInPhotographsAndStreams) {
  const Model model = Must(LoadVersion(Rooms("models"), 1));
  const Pair pair = Must(ReadPair(Must(OpenDataset(Rooms("train"))).pairs.at(6), {}));
  const Intrinsics pinhole = Camera::FromFov({640, 480}, 63).intrinsics();
  const Camera camera = GivenCamera{.calibration = kBarrel}.Or({{640, 480}});
  cv::Mat2f map(480, 640);
  for (auto at = map.begin(); at != map.end(); ++at) {
    const cv::Point3d ray = camera.Ray(at.pos());
    *at = cv::Vec2f(pinhole.cx + pinhole.fx * ray.x, pinhole.cy + pinhole.fy * ray.y);
  }
  cv::Mat3b pixels;
  cv::Mat1f truth_m;
  cv::remap(Must(DecodeImage(pair.image_file)).pixels, pixels, map, {}, cv::INTER_LINEAR,
            cv::BORDER_REPLICATE);
  cv::remap(pair.depth_m, truth_m, map, {}, cv::INTER_NEAREST);

  const EstimateOptions options{.calibration = kBarrel};
  const Image image{pixels, {pixels.size()}};
  for (const Estimate& estimate :
       {EstimateImage(model, image, options), DepthStream(model, options).Next(image).estimate}) {
    EXPECT_EQ(estimate.verdict, Verdict::kKnownPlace);
    EXPECT_LT(Must(Score(estimate.depth_m, truth_m)).abs_rel, 0.02);
  }

  // A crop shifts the principal point, which must not be mistaken for a turn of the camera.
  const cv::Rect window(0, 40, 480, 400);
  const cv::Mat3b crop = Must(DecodeImage(pair.image_file)).pixels(window);
  const auto error = [&](double cx) {
    const EstimateOptions cropped{.calibration = {{{pinhole.fx, pinhole.fy, cx, pinhole.cy - 40}}}};
    const Estimate estimate = EstimateImage(model, {crop, {crop.size()}}, cropped);
    return Must(Score(estimate.depth_m, pair.depth_m(window).clone())).abs_rel;
  };
  EXPECT_LT(error(pinhole.cx), 0.7 * error(239.5));
}

}  // namespace
}  // namespace fathom
