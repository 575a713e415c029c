#include "engine/estimator.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "engine/model/store.h"
#include "engine/pipeline.h"
#include "engine/rooms/render.h"
#include "tests/support/editable_model.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

class Estimator : public testing::Test {
 protected:
  double AbsRel(const std::string& set, const EstimateOptions& options,
                const Overrides& overrides = {}) const {
    std::vector<Scores> scores;
    for (const PairFiles& files : Must(OpenDataset(Rooms(set))).pairs) {
      const Pair pair = Must(ReadPair(files, {}));
      const Estimate estimate = EstimateFrame(*model.parameters, pair.frame, options, overrides);
      scores.push_back(Must(Score(estimate.depth_m, pair.depth_m)));
    }
    return Average(scores).abs_rel;
  }

  const Model model = Must(LoadVersion(Rooms("models"), 1));
};

TEST(Renderer, DepthIsAlongTheOpticalAxis) {
  Room room = MakeRoom(0);
  room.furniture.clear();
  const Viewpoint viewpoint{.position = {0, -1.2f, room.shell.high[2] - 1.5f}, .size = {64, 48}};
  EXPECT_LT(LargestDifference(Render(room, viewpoint).depth_m, cv::Mat1f(48, 64, 1.5f)), 1e-5);
}

TEST_F(Estimator, NewRoomsAreRoughlyRightAndUnharmedByRegistration) {
  for (const Method method : MethodsOf(model)) {
    const double abs_rel = AbsRel("new", {.method = method});
    EXPECT_LT(abs_rel, method == Method::kStack ? 0.22 : 0.18) << Name(method);
    EXPECT_EQ(abs_rel, AbsRel("new", {method}, {.registration = false}));
  }
}

TEST_F(Estimator, FastBeatsBothPapersAndAdaptationChangesStack) {
  EXPECT_LT(AbsRel("new", {}), AbsRel("new", {Method::kTransfer}));
  EXPECT_LT(AbsRel("new", {}), AbsRel("new", {Method::kStack}));
  EXPECT_NE(AbsRel("new", {Method::kStack}),
            AbsRel("new", {Method::kStack}, {.adaptation = false}));
}

TEST_F(Estimator, RegistrationMakesARevisitAccurate) {
  EXPECT_LT(AbsRel("revisit", {}), 0.035);
  EXPECT_GT(AbsRel("revisit", {}, {.registration = false}), 1.5 * AbsRel("revisit", {}));
}

TEST_F(Estimator, ABlankImageIsRelativeHoweverLenientTheModel) {
  const EditableModel lenient{model};
  for (FeatureGaussian& gaussian : lenient->gaussians) gaussian.limit = INFINITY;
  for (const int level : {0, 255}) {
    const cv::Mat3b blank(480, 640, cv::Vec3b::all(level));
    EXPECT_FALSE(TextOf(Must(EstimateDepth(lenient, Encoded(".jpg", blank))).verdict).metric);
  }
}

TEST_F(Estimator, AnyShapeOrContentGivesFinitePositiveDepth) {
  for (const cv::Size size :
       {cv::Size(1, 1), {2, 3}, {31, 33}, {480, 640}, {1242, 375}, {9000, 2}, {3, 9000}}) {
    cv::Mat photo;
    cv::resize(cv::imread(RoomPhoto()), photo, size);
    for (const cv::Mat& image : {photo, Noise(size, CV_8UC3, 1), Noise(size, CV_8UC3, 1, 0, 1),
                                 Noise(size, CV_8UC3, 1, 255, 256)}) {
      const EditableModel always_registering{model};
      always_registering->index.revisit_margin = -9;
      for (const Method method : MethodsOf(model)) {
        const Estimate estimate = Must(EstimateDepth(always_registering, Encoded(".png", image),
                                                     {.method = method, .uncertainty = true}));
        EXPECT_EQ(estimate.image_size, size);
        EXPECT_TRUE(cv::checkRange(estimate.uncertainty, true, nullptr, 1e-5, 10));
        EXPECT_TRUE(cv::checkRange(estimate.depth_m, true, nullptr, 0.1, 50))
            << size << Name(method);
      }
    }
  }
}

TEST_F(Estimator, APhotoStoredOnItsSideGivesTheSameDepth) {
  const cv::Mat photo = cv::imread(RoomPhoto());
  cv::Mat sideways;
  cv::rotate(photo, sideways, cv::ROTATE_90_COUNTERCLOCKWISE);
  const Estimate plain = Must(EstimateDepth(model, Encoded(".jpg", photo)));
  const Estimate turned = Must(EstimateDepth(model, WithExif(Encoded(".jpg", sideways), 6)));
  EXPECT_EQ(turned.image_size, plain.image_size);
  EXPECT_LT(Must(Score(turned.depth_m, plain.depth_m)).abs_rel, 0.03);
}

TEST_F(Estimator, EveryInstructionSetAgrees) {
  const std::string image = Must(ReadFile(RoomPhoto()));
  const cv::Mat1f expected = Must(EstimateDepth(model, image)).depth_m;
  OnEveryInstructionSet([&] {
    EXPECT_LT(Must(Score(Must(EstimateDepth(model, image)).depth_m, expected)).abs_rel, 2e-3);
  });
}

TEST_F(Estimator, AMissingMethodIsNamed) {
  EXPECT_THAT(
      Outcome(EstimateDepth(model, "", {.method = Method::kAccurate})),
      HasSubstr("FAILED_PRECONDITION: model version 1 has no method 'accurate'; it has transfer"));
}

}  // namespace
}  // namespace fathom
