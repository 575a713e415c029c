// `accurate` and the starter model, without the real backbone; real_data_test.cc has that.
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/model/parameters.h"
#include "engine/model/store.h"
#include "engine/pipeline.h"
#include "engine/stages/backbone/convert.h"
#include "engine/stream/depth_stream.h"
#include "starter/starter.h"
#include "tests/support/editable_model.h"
#include "tests/support/process.h"
#include "tests/support/random_backbone.h"

namespace fathom {
namespace {

class Offline : public testing::Test {
 protected:
  const TempDir temp;
  const Setting cache{"FATHOM_CACHE", temp / "cache"};
  const Setting hub_cache{"HF_HUB_CACHE", temp / "hub"};
  const Setting endpoint{"HF_ENDPOINT", "nowhere://hub"};
  const fs::path weights = temp.Write("random.safetensors", AsSafetensors(RandomDinov2()));
};

TEST_F(Offline, AVersionHoldsItsBackboneAndDefaultsToAccurate) {
  MustExecute({"fathom-train", Rooms("revisit"), "--out", temp / "models", "--backbone", weights});
  fs::remove(weights);
  const auto eval = [&](const std::string& set) {
    return MustExecute({"fathom", "eval", Rooms(set), "--models", temp / "models", "--json"})
        .JsonLines()
        .at(0);
  };
  EXPECT_EQ(eval("new")["method"], "accurate");
  EXPECT_LT(eval("new")["abs_rel"], 0.3);
  EXPECT_LT(eval("revisit")["abs_rel"], 0.02);  // Registration still wins.

  const Model model = Must(LoadVersion(temp / "models", 1));
  const std::string file = Must(ReadFile(RoomPhoto()));
  for (const Method method : MethodsOf(model)) {
    // Neither idle cores nor the stages that only uncertainty needs may change the depth.
    const Estimate alone = Must(EstimateDepth(model, file, {.method = method, .threads = 1}));
    const Estimate spread =
        Must(EstimateDepth(model, file, {.method = method, .uncertainty = true}));
    EXPECT_EQ(LargestDifference(alone.depth_m, spread.depth_m), 0) << Name(method);
  }

  DepthStream stream(model, {}, {.key_interval = 3});
  const cv::Mat3b photo = cv::imread(RoomPhoto());
  std::vector<bool> keys;
  for (int x = 0; x < 5; ++x) {
    const Image image{photo.colRange(4 * x, 4 * x + 600), {{600, 480}}};
    const StreamedFrame frame = stream.Next(image);
    keys.push_back(frame.key);
    EXPECT_LT(
        cv::norm(frame.estimate.depth_m, EstimateFrame(*model.parameters, MakeFrame(image)).depth_m,
                 cv::NORM_L1 | cv::NORM_RELATIVE),
        0.1);
  }
  EXPECT_THAT(keys, ElementsAre(true, false, false, true, false));
}

TEST_F(Offline, TooFewPairsForTheBackboneNeedNoDownload) {
  MustExecute({"fathom-rooms", "--out", temp / "few", "--rooms", "1"});
  MustExecute({"fathom-train", temp / "few", "--out", temp / "models"});
  EXPECT_TRUE(fs::exists(temp / "models/1"));
}

TEST_F(Offline, TrainingSaysHowToGoOn) {
  const Finished run = Execute({"fathom-train", Rooms("new"), "--out", temp / "models"});
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.err, AllOf(HasSubstr("could not download"), HasSubstr("--backbone")));
}

TEST_F(Offline, TheStarterSaysSoInOneLineAndServesFast) {
  const Finished run =
      MustExecute({"fathom", "estimate", RoomPhoto(), "--out", temp / "out", "--json"});
  EXPECT_THAT(run.err, testing::MatchesRegex("Using `fast`: could not download[^\n]*\n"));
  EXPECT_EQ(run.JsonLines().at(0)["method"], "fast");
  EXPECT_EQ(run.JsonLines().at(0)["model_version"], 0);

  const ServerProcess server("");
  EXPECT_THAT(server.ErrorsSoFar(), HasSubstr("Using `fast`"));
  EXPECT_EQ(server.Metric("fathom_model_version"), 0);
  MustExecute(
      {"fathom", "estimate", RoomPhoto(), "--out", temp / "out", "--server", server.address()});
}

TEST_F(Offline, TheStarterRefusesAnotherBackboneAndAnEmptyPath) {
  EXPECT_THAT(Execute({"fathom", "info", "--backbone", weights}).err,
              HasSubstr("is not facebook/dinov2-small"));
  EXPECT_EQ(Execute({"fathom", "info", "--models", ""}).code, 2);
}

TEST_F(Offline, ADepthHeadServesShapeAndStereoAtOnceAndTrainingAddsMetres) {
  const fs::path head = temp.Write("head.safetensors", AsSafetensors(RandomDepthAnything()));
  const auto estimate = [&](const std::string& flag, const fs::path& value) {
    return MustExecute({"fathom", "estimate", RoomPhoto(), "--out", temp / "out", "--json", "--fov",
                        "63", "--uncertainty", flag, value})
        .JsonLines()
        .at(0);
  };
  const nlohmann::json untrained = estimate("--backbone", head);
  EXPECT_EQ(untrained["method"], "accurate");
  EXPECT_EQ(untrained["scale"], "relative");
  EXPECT_EQ(untrained["scale_code"], "shape_only");
  MustExecute({"fathom", "stereo", RoomPhoto(), "--out", temp / "pair.jpg", "--backbone", head});

  MustExecute(
      {"fathom-train", Rooms("new"), "--out", temp / "models", "--backbone", head, "--fov", "63"});
  fs::remove(head);
  EXPECT_EQ(estimate("--models", temp / "models")["scale"], "metric");
}

TEST_F(Offline, TheDemoPrintsThePathOfAPicture) {
  const Finished run = MustExecute({SourceFile("tools/dev/demo.sh"), Program(""), temp.path()});
  EXPECT_EQ(cv::imread(run.out.substr(0, run.out.size() - 1)).size(), cv::Size(640, 480));
}

TEST(Starter, IsSmallAndHoldsNoPair) {
  uintmax_t bytes = 0;
  for (const fs::path& file : ListFiles(SourceFile("starter/model")).files)
    bytes += fs::file_size(file);
  EXPECT_LT(bytes, 8'000'000);
  const Model starter = Must(LoadStarter({"none"}));
  EXPECT_THAT(starter.parameters->views.held, IsEmpty());
  EXPECT_LT(starter.parameters->coarse_depths.size(), 795 / 3);
  EXPECT_THAT(starter.manifest, HasSubstr("Silberman"));
}

TEST(Accurate, AnyShapeGivesFinitePositiveDepthAsFineAsAsked) {
  const EditableModel model{Must(LoadStarter({"none"}))};
  model->pretrained.backbone =
      std::make_shared<Backbone>(Must(ConvertDinov2(AsSafetensors(RandomDinov2(384)))));
  for (int trial = 0;
       const cv::Size size :
       {cv::Size(1, 1), {31, 33}, {480, 640}, {1242, 375}, {900'000, 2}, {3, 9000}}) {
    for (const cv::Mat& image : {Noise(size, CV_8UC3, 1), Noise(size, CV_8UC3, 1, 0, 1)}) {
      const Quality quality = kQualities[trial++ % kQualities.size()];
      const Estimate estimate = Must(
          EstimateDepth(model, Encoded(".png", image), {.quality = quality, .uncertainty = true}));
      EXPECT_LT(estimate.depth_m.total(), kDefaultOutlinePixels);
      EXPECT_TRUE(cv::checkRange(estimate.depth_m, true, nullptr, 0.01, 100)) << size;
      EXPECT_TRUE(cv::checkRange(estimate.uncertainty, true, nullptr, 1e-5, 100)) << size;
    }
  }
  const std::string large = Encoded(".jpg", cv::Mat3b::zeros(1800, 2400));
  EXPECT_EQ(Must(EstimateDepth(model, large, {.outline_pixels = kMaxOutlinePixels})).depth_m.size(),
            cv::Size(2400, 1800));
  EXPECT_LT(Must(EstimateDepth(model, large)).depth_m.cols, 1300);
}

}  // namespace
}  // namespace fathom
