// A recorded place that is no longer as it was, in rendered rooms with exact truth.
#include <opencv2/imgproc.hpp>

#include "engine/model/store.h"
#include "engine/rooms/rearrange.h"
#include "engine/rooms/render.h"
#include "engine/simd/interpolate.h"
#include "engine/stream/depth_stream.h"
#include "tests/support/editable_model.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

constexpr int kRooms = 12;

struct Visit {
  explicit Visit(int seed) : room(MakeRoom(seed)), viewpoint(MakeViewpoint(room, 1000L * seed)) {
    viewpoint.size = kFrameGrid.size();
    Revisit(room, viewpoint, seed);
  }

  Room room;
  Viewpoint viewpoint;
};

cv::Mat1f Whole(const cv::Mat1f& plane) {
  return plane.empty() ? cv::Mat1f(kFrameGrid.size(), 0) : ResizePlane(plane, kFrameGrid.size());
}

double ShareOf(const cv::Mat& mask, const cv::Mat& within = {}) {
  return cv::mean(mask, within)[0] / 255;
}

class ChangedPlace : public testing::TestWithParam<Method> {
 protected:
  Estimate Of(const cv::Mat3b& image) const {
    return EstimateImage(model, {image, {image.size()}}, options);
  }

  const Model model = Must(LoadVersion(Rooms("models"), 1));
  const EstimateOptions options{.method = GetParam(), .uncertainty = true};
};

TEST_P(ChangedPlace, ANewThingIsMarkedStandsInFrontAndIsUncertain) {
  int registered = 0;
  double overlap = 0;
  double in_front = 0;
  double wide = 0;
  double covered = 0;
  for (int seed = 0; seed < kRooms; ++seed) {
    Visit visit(seed);
    const Rendering before = Render(visit.room, visit.viewpoint);
    AddThing(visit.room, visit.viewpoint, seed);
    const Rendering now = Render(visit.room, visit.viewpoint);
    const cv::Mat1b thing = ChangedPixels(now.depth_m, before.depth_m);
    const Estimate estimate = Of(now.image);
    if (estimate.registered_views == 0 || ShareOf(thing) < 0.01) continue;
    ++registered;
    const cv::Mat1b marked = Whole(estimate.changed) > 0.5;
    overlap += ShareOf(marked & thing, marked | thing);
    in_front += ShareOf(Whole(estimate.depth_m) < 0.9 * before.depth_m, thing);
    wide += ShareOf(Whole(estimate.uncertainty) >= 0.15, thing);
    cv::Mat1f error;
    cv::log(Whole(estimate.depth_m) / now.depth_m, error);
    covered += ShareOf(cv::abs(error) <= Whole(estimate.uncertainty), thing);
  }
  ASSERT_GE(registered, kRooms / 2);
  EXPECT_GT(overlap / registered, 0.65);
  EXPECT_GT(in_front / registered, 0.75);
  EXPECT_GT(wide / registered, 0.85);
  EXPECT_GT(covered / registered, 0.7);
}

TEST_P(ChangedPlace, WhatWasBehindAThingThatHasGoneIsSeen) {
  double error = 0;
  double recorded_error = 0;
  for (int seed = 0; seed < kRooms; ++seed) {
    Visit visit(seed);
    const Rendering before = Render(visit.room, visit.viewpoint);
    visit.room.furniture.erase(visit.room.furniture.begin());
    const Rendering now = Render(visit.room, visit.viewpoint);
    const cv::Mat1b uncovered = ChangedPixels(now.depth_m, before.depth_m);
    const Estimate estimate = Of(now.image);
    if (estimate.registered_views == 0) continue;
    error += cv::norm(Whole(estimate.depth_m), now.depth_m, cv::NORM_L1, uncovered);
    recorded_error += cv::norm(before.depth_m, now.depth_m, cv::NORM_L1, uncovered);
  }
  EXPECT_LT(error, 0.7 * recorded_error);
}

TEST_P(ChangedPlace, LightExposureBlurAndParallaxAreNoChange) {
  double marked = 0;
  for (int seed = 0; seed < kRooms; ++seed) {
    const Visit visit(seed);  // Half a metre away, under another lamp.
    cv::Mat3b image = Render(visit.room, visit.viewpoint).image * (seed % 2 == 0 ? 0.6 : 1.25);
    if (seed % 3 == 0) cv::GaussianBlur(image, image, {}, 1.2);
    marked += ShareOf(Whole(Of(image).changed) > 0.5) / kRooms;
  }
  EXPECT_LT(marked, 0.01);
}

TEST_P(ChangedPlace, AFlatThingAlongOneSideIsAnObstacleAndNoBar) {
  const Room room = MakeRoom(3);
  const Rendering empty = Render(room, MakeViewpoint(room, 3000));
  for (const cv::Rect band : {cv::Rect(0, 0, 100, 480), cv::Rect(0, 400, 640, 80)}) {
    cv::Mat3b image = empty.image.clone();
    image(band) = cv::Vec3b::all(0);
    DepthStream stream(model, options);
    for (const Estimate& estimate : {Of(image), stream.Next({image, {image.size()}}).estimate}) {
      const cv::Mat1f ratio = ResizePlane(estimate.depth_m, image.size()) / empty.depth_m;
      EXPECT_EQ(estimate.content, cv::Rect({}, image.size()));
      EXPECT_LT(cv::mean(ratio(band))[0], 0.95) << band;
      EXPECT_LT(cv::mean(cv::abs(ratio(cv::Rect(140, 0, 500, 360)) - 1))[0], 0.02) << band;
    }
  }
}

TEST_P(ChangedPlace, AStreamShowsANewThingAtOnceAndForgetsItAtOnce) {
  const Room room = MakeRoom(3);
  Viewpoint viewpoint = MakeViewpoint(room, 3000);
  viewpoint.size = kFrameGrid.size();
  const Rendering empty = Render(room, viewpoint);
  const cv::Rect thing(140, 90, 50, 70);
  const cv::Rect middle(150, 105, 30, 40);
  cv::Mat3b entered = empty.image.clone();
  entered(thing) = cv::Vec3b(30, 40, 170);
  DepthStream stream(model, options);
  const auto nearness = [&](const cv::Mat3b& image) {
    const Estimate estimate = stream.Next({image, {image.size()}}).estimate;
    return cv::mean(Whole(estimate.depth_m)(middle) / empty.depth_m(middle))[0];
  };
  for (int frame = 0; frame < 8; ++frame) EXPECT_NEAR(nearness(empty.image), 1, 0.03);
  EXPECT_LT(nearness(entered), 0.85);
  EXPECT_LT(nearness(entered), 0.85);
  EXPECT_NEAR(nearness(empty.image), 1, 0.03);
}

TEST_P(ChangedPlace, AStreamThatHasRegisteredNeedNotPassTheGateAgain) {
  const cv::Mat3b image = Render(Visit(3).room, Visit(3).viewpoint).image;
  const EditableModel gated{model};
  gated->index.revisit_margin = -1;
  DepthStream stream(gated, options);
  ASSERT_GT(stream.Next({image, {image.size()}}).estimate.registered_views, 0);
  gated->index.revisit_margin = 10;
  EXPECT_EQ(EstimateImage(gated, {image, {image.size()}}, options).registered_views, 0);
  EXPECT_GT(stream.Next({image, {image.size()}}).estimate.registered_views, 0);
}

INSTANTIATE_TEST_SUITE_P(EachMethodThatRegisters, ChangedPlace,
                         testing::Values(Method::kTransfer, Method::kFast),
                         [](const auto& method) { return std::string(Name(method.param)); });

}  // namespace
}  // namespace fathom
