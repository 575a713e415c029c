#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "engine/model/store.h"
#include "engine/pipeline.h"
#include "engine/rooms/render.h"
#include "engine/stages/judge/uncertainty.h"
#include "tests/support/editable_model.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

class Judging : public testing::Test {
 protected:
  Estimate Of(const cv::Mat& image, const EstimateOptions& options = {}) const {
    return Must(EstimateDepth(model, Encoded(".jpg", image), options));
  }

  Trace TraceOf(const cv::Mat& image) const {
    return EstimateFrame(*model.parameters, Must(DecodeFrame(Encoded(".jpg", image)))).trace;
  }

  cv::Mat1f UncertaintyOf(const Trace& trace) const {
    return Uncertainty(model->CalibrationOf(Method::kFast).uncertainty, trace.error_cues(),
                       trace.shift);
  }

  static cv::Mat Resized(const cv::Mat& image, cv::Size size = {800, 600}) {
    cv::Mat resized;
    cv::resize(image, resized, size, 0, 0, cv::INTER_CUBIC);
    return resized;
  }

  const EditableModel model{Must(LoadVersion(Rooms("models"), 1))};  // Trained with --fov 63.
  const cv::Mat photo = cv::imread(RoomPhoto());
};

TEST_F(Judging, ScaleNeedsAFamiliarSceneAndAKnownLens) {
  for (const Method method : MethodsOf(model)) {
    SCOPED_TRACE(Name(method));
    EXPECT_EQ(Of(photo, {method}).verdict, Verdict::kUnknownLens);  // It has the training size.
    const EstimateOptions same{.method = method, .same_camera = true};
    EXPECT_EQ(Of(Resized(photo), same).verdict, Verdict::kSameCamera);
    EXPECT_EQ(Of(Resized(photo, {800, 520}), same).verdict, Verdict::kUnknownLens);
    EXPECT_EQ(Of(photo, {.method = method, .fov_degrees = 20, .same_camera = true}).verdict,
              Verdict::kDistantLens);
    EXPECT_EQ(Of(Resized(photo), {method, 60}).verdict, Verdict::kLensCorrected);
    EXPECT_EQ(Of(photo, {method, 20}).verdict, Verdict::kDistantLens);
    for (const cv::Mat& strange :
         {Noise({640, 480}, CV_8UC3, 1), cv::Mat(cv::Mat3b::zeros(480, 640))}) {
      EXPECT_EQ(Of(strange, {method, 63}).verdict, Verdict::kUnfamiliarScene);
    }
  }
  EXPECT_EQ(Of(Resized(cv::imread(Rooms("revisit/rgb/room00000_000.jpg")))).verdict,
            Verdict::kKnownPlace);
}

TEST_F(Judging, ALensIsOfNoUseIfTheModelsIsUnknown) {
  for (Camera& camera : model->cameras) camera.focal_length = 0;
  const Estimate estimate = Of(Resized(photo), {.fov_degrees = 40});
  EXPECT_EQ(estimate.verdict, Verdict::kUnknownLens);
  EXPECT_EQ(LargestDifference(estimate.depth_m, Of(Resized(photo)).depth_m), 0);
}

TEST_F(Judging, TheSameCameraIsNotPresumedOfAnImageThatNamesItsLens) {
  for (Camera& camera : model->cameras) camera.focal_length = 0;
  const std::string jpeg = Encoded(".jpg", photo);
  const EstimateOptions presumed{.presume_same_camera = true};
  EXPECT_EQ(Must(EstimateDepth(model, jpeg, presumed)).verdict, Verdict::kSameCamera);
  const std::string telephoto = WithExif(jpeg, 1, 70);
  EXPECT_EQ(Must(EstimateDepth(model, telephoto, presumed)).verdict, Verdict::kUnknownLens);
  EXPECT_EQ(Must(EstimateDepth(model, telephoto, {.same_camera = true})).verdict,
            Verdict::kSameCamera);
}

TEST_F(Judging, AModelOfOnePlaceCallsAnotherRelative) {
  std::ranges::fill(model->index.scene_of_pair, 0);
  model->CalibrationOf(Method::kFast).uncertainty.factors[0] = 0;
  EXPECT_EQ(Of(photo, {.fov_degrees = 63}).verdict, Verdict::kTooFewScenes);
  EXPECT_EQ(Of(cv::imread(Rooms("revisit/rgb/room00000_000.jpg"))).verdict, Verdict::kKnownPlace);
}

TEST_F(Judging, TheIntervalGrowsWithNoveltyAndScarcityButNotInAKnownPlace) {
  const auto width = [&](Trace trace, float novelty, int scenes) {
    trace.shift.novelty = novelty;
    trace.shift.training_scenes = scenes;
    return cv::mean(UncertaintyOf(trace))[0];
  };
  const Trace fresh = TraceOf(photo);
  EXPECT_GT(width(fresh, 0.95f, 500), 2 * width(fresh, 0.6f, 500));
  EXPECT_GT(width(fresh, 0.6f, 5), 1.5 * width(fresh, 0.6f, 500));
  const Trace known = TraceOf(cv::imread(Rooms("revisit/rgb/room00000_000.jpg")));
  EXPECT_EQ(width(known, 0.95f, 1), width(known, 0.6f, 500));
}

TEST_F(Judging, TheIntervalIsWiderWhereTheDecoderIsInDoubt) {
  Trace trace = TraceOf(photo);
  trace.shift.training_scenes = 500;
  const cv::Mat1f even = UncertaintyOf(trace);
  trace.shift.decoder_doubt = cv::Mat1f(72, 96, 0.02f);
  trace.shift.decoder_doubt.colRange(48, 96) = 0.2f;
  const cv::Mat1f ratio = UncertaintyOf(trace) / even;
  EXPECT_LT(ratio(30, 10), 0.8);
  EXPECT_GT(ratio(30, 70), 1.25);
}

TEST_F(Judging, ExifCountsAsTheFieldOfViewAndNonsenseIsRefused) {
  const std::string jpeg = WithExif(Encoded(".jpg", photo), 1, 40);
  const double fov = 2 * std::atan(0.4 * std::hypot(36, 24) / 40) * 180 / CV_PI;
  EXPECT_LT(LargestDifference(Must(EstimateDepth(model, jpeg)).depth_m,
                              Of(photo, {.fov_degrees = fov}).depth_m),
            1e-3);
  for (const double nonsense : {-5.0, 180.0, std::nan("")}) {
    EXPECT_THAT(Outcome(EstimateDepth(model, jpeg, {.fov_degrees = nonsense})),
                HasSubstr("INVALID_ARGUMENT: the field of view"));
  }
}

TEST_F(Judging, AGivenZoomCorrectsDepthInNewAndKnownPlaces) {
  const auto abs_rel = [&](int first_room, std::optional<double> fov) {
    double sum = 0;
    for (int seed = first_room; seed < first_room + 10; ++seed) {
      Viewpoint camera = MakeViewpoint(MakeRoom(seed), 1000L * seed);
      camera.fov_degrees = 44;
      const Rendering zoomed = Render(MakeRoom(seed), camera);
      sum += Must(Score(Of(zoomed.image, {.fov_degrees = fov}).depth_m, zoomed.depth_m)).abs_rel;
    }
    return sum / 10;
  };
  EXPECT_LT(abs_rel(600, 44), 0.95 * abs_rel(600, {}));
  model->index.revisit_margin = -1;
  EXPECT_LT(abs_rel(0, 44), 0.06);
}

// A dozen images measure coverage only roughly; real_data_test.cc checks it closely.
TEST_F(Judging, TheIntervalCoversWithoutBeingVastAndRanksErrors) {
  for (const Method method : MethodsOf(model)) {
    for (const std::string set : {"new", "revisit"}) {
      double coverage = 0;
      double coverage_of_a_quarter = 0;
      double abs_rel = 0;
      double certain_abs_rel = 0;
      const Dataset dataset = Must(OpenDataset(Rooms(set)));
      for (const PairFiles& files : dataset.pairs) {
        const Pair pair = Must(ReadPair(files, {}));
        const Estimate estimate =
            EstimateFrame(*model.parameters, pair.frame, {.method = method, .uncertainty = true});
        const UncertaintyScores scores =
            ScoreUncertainty(estimate.depth_m, estimate.uncertainty, pair.depth_m);
        coverage += scores.coverage / dataset.pairs.size();
        coverage_of_a_quarter +=
            ScoreUncertainty(estimate.depth_m, estimate.uncertainty / 4, pair.depth_m).coverage /
            dataset.pairs.size();
        certain_abs_rel += scores.certain_abs_rel;
        abs_rel += Must(Score(estimate.depth_m, pair.depth_m)).abs_rel;
      }
      EXPECT_GT(coverage, 0.82) << Name(method) << " " << set;
      EXPECT_LT(coverage_of_a_quarter, 0.7) << Name(method) << " " << set;
      EXPECT_LT(certain_abs_rel, abs_rel) << Name(method) << " " << set;
    }
  }
}

}  // namespace
}  // namespace fathom
