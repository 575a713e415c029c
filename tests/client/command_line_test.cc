#include <opencv2/imgcodecs.hpp>

#include "engine/dataset/dataset.h"
#include "engine/dataset/depth_file.h"
#include "engine/dataset/scores.h"
#include "tests/support/process.h"

namespace fathom {
namespace {

using testing::UnorderedElementsAre;

Finished Fathom(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "fathom");
  arguments.insert(arguments.end(), {"--models", Rooms("models")});
  return Execute(arguments);
}

std::vector<std::string> Tree(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::path& file : ListFiles(folder).files)
    names.push_back(file.lexically_relative(folder));
  return names;
}

class CommandLine : public testing::Test {
 protected:
  const TempDir temp;
  const fs::path out = temp / "out";
};

TEST_F(CommandLine, EstimateWritesFloatsAndAPreviewByDefault) {
  const Finished run = Fathom({"estimate", temp.Copy(RoomPhoto(), "a b.JPG"), "--out", out});
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.out, HasSubstr("Estimated 1 image"));
  EXPECT_THAT(Tree(out), ElementsAre("a b.npy", "a b.preview.png"));
  EXPECT_EQ(cv::imread(out / "a b.preview.png").size(), cv::Size(640, 480));
}

TEST_F(CommandLine, EveryFormatHoldsTheSameDepthAtTheUprightSize) {
  const fs::path image =
      temp.Write("a.jpg", WithExif(Encoded(".jpg", Noise({1500, 1000}, CV_8UC3, 1)), 8));
  ASSERT_EQ(Fathom({"estimate", "--format", "npy,PNG16,exr", image, "--out", out, "--depth-scale",
                    "5000"})
                .code,
            0);
  const cv::Mat1f depth = Must(ReadDepth(out / "a.npy", {}));
  EXPECT_EQ(depth.size(), cv::Size(1000, 1500));
  EXPECT_EQ(LargestDifference(Must(ReadDepth(out / "a.exr", {})), depth), 0);
  EXPECT_LT(LargestDifference(Must(ReadDepth(out / "a.png", 5000)), depth), 0.00011);
}

TEST_F(CommandLine, ANewPlaceIsMetricOnlyIfTheLensIsAccountedFor) {
  const auto code = [&](const std::string& flag) {
    return Fathom({"estimate", RoomPhoto(), "--out", out, "--json", flag})
        .JsonLines()
        .at(0)["scale_code"];
  };
  EXPECT_EQ(code("--uncertainty"), "unknown_lens");
  EXPECT_EQ(code("--same-camera"), "same_camera");
  EXPECT_EQ(code("--fov=63"), "lens_corrected");
}

TEST_F(CommandLine, TheMaskOfChangesLiesOverTheImageBarsAndAll) {
  cv::Mat3b image = cv::imread(Rooms("train/rgb/room00003_000.jpg"));
  temp.Write("in/same.png", Encoded(".png", image));
  image(cv::Rect(280, 180, 100, 140)) = cv::Vec3b(30, 40, 170);
  cv::copyMakeBorder(image, image, 100, 100, 0, 0, cv::BORDER_CONSTANT);
  temp.Write("in/new.png", Encoded(".png", image));
  temp.Copy(RoomPhoto(), "in/unknown.jpg");
  const Finished run = Fathom({"estimate", temp / "in", "--out", out, "--format", "changed"});
  EXPECT_THAT(run.out, HasSubstr("The recorded place has changed in 1\n"));
  const cv::Mat mask = cv::imread(out / "new.changed.png", cv::IMREAD_UNCHANGED);
  ASSERT_EQ(mask.size(), image.size());
  const int inside = cv::countNonZero(mask(cv::Rect(280, 280, 100, 140)) == 255);
  EXPECT_GT(inside, 0.8 * 100 * 140);
  EXPECT_GT(inside, 0.8 * cv::countNonZero(mask));
  for (const char* name : {"same.changed.png", "unknown.changed.png"})
    EXPECT_EQ(cv::countNonZero(cv::imread(out / name, cv::IMREAD_GRAYSCALE)), 0) << name;
}

TEST_F(CommandLine, EstimateSaysWhenItUsesOneFrameOfSeveral) {
  const fs::path pages = temp / "pages.tiff";
  cv::imwritemulti(pages,
                   std::vector<cv::Mat>{Noise({64, 48}, CV_8UC3, 1), Noise({64, 48}, CV_8UC3, 2)});
  EXPECT_THAT(Fathom({"estimate", pages, "--out", out}).err, HasSubstr("it has several frames"));
  EXPECT_THAT(Fathom({"estimate", RoomPhoto(), "--out", out}).err, Not(HasSubstr("frames")));
}

TEST_F(CommandLine, DepthThatDoesNotFitPng16IsAnError) {
  const Finished run = Fathom(
      {"estimate", RoomPhoto(), "--out", out, "--format", "png16", "--depth-scale", "60000"});
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.err, HasSubstr("--depth-scale"));
  EXPECT_THAT(Tree(out), IsEmpty());
}

TEST_F(CommandLine, RemoteAndEmbeddedGiveTheSameBytes) {
  const ServerProcess server(Rooms("models"));
  const Finished remote = MustExecute({"fathom", "estimate", RoomPhoto(), "--out", temp / "remote",
                                       "--server", server.address(), "--json"});
  Fathom({"estimate", RoomPhoto(), "--out", out});
  EXPECT_TRUE(Must(ReadFile(out / "room00500_000.npy")) ==
              Must(ReadFile(temp / "remote/room00500_000.npy")));
  const nlohmann::json line = remote.JsonLines().at(0);
  EXPECT_EQ(line["image"], RoomPhoto().string());
  EXPECT_EQ(line["model_version"], 1);
  EXPECT_EQ(line["quality"], "medium");
  EXPECT_EQ(line["method"], Fathom({"info", "--json"}).JsonLines().at(0)["methods"].back());
}

TEST_F(CommandLine, FoldersAreMirroredAndNoResultsCollide) {
  for (const char* name : {"in/a.jpg", "in/a.png", "in/a.jpg.bmp", "in/sub/b.jpg", "in/c.jpg",
                           "more/c.jpg", "in/._a.jpg", "in/notes.txt"}) {
    temp.Copy(RoomPhoto(), name);
  }
  EXPECT_EQ(Fathom({"estimate", temp / "in", temp / "more/c.jpg", temp / "in/a.jpg", "--out", out,
                    "--format", "npy"})
                .code,
            0);
  EXPECT_THAT(Tree(out),
              UnorderedElementsAre("a.jpg.npy", "a.png.npy", "a.jpg.bmp.npy", "sub/b.npy",
                                   "notes.npy", "in/c.jpg.npy", "more/c.jpg.npy"));
}

TEST_F(CommandLine, OneBadFileIsReportedAndTheRestAreDone) {
  temp.Copy(RoomPhoto(), "in/good.jpg");
  temp.Write("in/bad.jpg", "text");
  const Finished run =
      Fathom({"estimate", temp / "in", temp / "missing.jpg", "--out", out, "--json"});
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.err,
              AllOf(HasSubstr("bad.jpg: not a JPEG"), HasSubstr("missing.jpg: No such file")));
  EXPECT_EQ(run.JsonLines().size(), 1);
  EXPECT_THAT(Tree(out), ElementsAre("good.npy", "good.preview.png"));
}

TEST_F(CommandLine, ResultsOfDifferentFormatsDoNotCollide) {
  temp.Copy(RoomPhoto(), "in/a.jpg");
  temp.Copy(RoomPhoto(), "in/a.preview.jpg");
  Fathom({"estimate", temp / "in", "--out", out, "--format", "png16,preview"});
  EXPECT_EQ(Tree(out).size(), 4);
}

TEST_F(CommandLine, SaysWhichResultsAreRelativeAndWhy) {
  temp.Copy(RoomPhoto(), "in/room.jpg");
  temp.Write("in/noise.png", Encoded(".png", Noise({64, 48}, CV_8UC3, 1)));
  EXPECT_THAT(Fathom({"estimate", temp / "in", "--out", out, "--uncertainty", "--same-camera"}).out,
              AllOf(HasSubstr("1 metric, 1 relative"), HasSubstr("1 because the scene is unlike")));
  EXPECT_EQ(Must(ReadDepth(out / "room.uncertainty.npy", {})).size(), cv::Size(640, 480));
  EXPECT_EQ(Fathom({"estimate", RoomPhoto(), "--out", out, "--json", "--fov", "15"})
                .JsonLines()
                .at(0)["scale"],
            "relative");
}

TEST_F(CommandLine, ARelativeResultHasACodeAndItsPointCloudClaimsNoMetres) {
  const fs::path noise = temp.Write("noise.png", Encoded(".png", Noise({64, 48}, CV_8UC3, 1)));
  const Finished run = Fathom({"estimate", noise, "--out", out, "--format", "ply", "--json"});
  EXPECT_EQ(run.JsonLines().at(0)["scale_code"], "unfamiliar_scene");
  EXPECT_THAT(Must(ReadFile(out / "noise.ply")),
              AllOf(HasSubstr("relative"), Not(HasSubstr("metres"))));
}

TEST_F(CommandLine, APointCloudKeepsAFlatObstacleAndLeavesOutBars) {
  const auto points = [&](const std::string& name, const cv::Mat& image) {
    const fs::path file = temp.Write(name + ".png", Encoded(".png", image));
    EXPECT_EQ(Fathom({"estimate", file, "--out", out, "--format", "ply"}).code, 0);
    const std::string cloud = Must(ReadFile(out / (name + ".ply")));
    return std::stoi(cloud.substr(cloud.find("vertex") + 6, 16));
  };
  cv::Mat recorded = cv::imread(Rooms("train/rgb/room00003_000.jpg"));
  cv::Mat barred;
  cv::copyMakeBorder(recorded, barred, 0, 0, 160, 160, cv::BORDER_CONSTANT);
  EXPECT_THAT(points("barred", barred), AllOf(testing::Gt(600 * 480), testing::Le(640 * 480)));
  recorded.colRange(0, 100) = 0;
  EXPECT_GT(points("blocked", recorded), 560 * 480);
}

TEST_F(CommandLine, TheReportStandsAloneAndKeepsNamesAsText) {
  temp.Copy(RoomPhoto(), "set/rgb/<b>&.jpg");
  temp.Copy(Rooms("new/depth/room00500_000.png"), "set/depth/<b>&.png");
  EXPECT_EQ(Fathom({"eval", temp / "set", "--report", out / "local.html"}).code, 0);
  EXPECT_THAT(Must(ReadFile(out / "local.html")),
              AllOf(HasSubstr("Worst: rgb/&lt;b&gt;&amp;.jpg"), Not(HasSubstr("<b>")),
                    HasSubstr("mean depth"), HasSubstr("Uncertainty"), HasSubstr("Retrieved, "),
                    Not(HasSubstr("http"))));
  const ServerProcess server(Rooms("models"));
  MustExecute({"fathom", "eval", temp / "set", "--report", out / "remote.html", "--server",
               server.address()});
  EXPECT_THAT(Must(ReadFile(out / "remote.html")),
              AllOf(HasSubstr("mean depth"), Not(HasSubstr("Retrieved, "))));
}

TEST_F(CommandLine, ARerunDoesNotTakeItsOwnResultsForInputs) {
  temp.Copy(RoomPhoto(), "below/a.jpg");
  temp.Copy(RoomPhoto(), "beside/a.jpg");
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(
        Fathom({"estimate", temp / "below", "--out", temp / "below/depth", "--format", "png16"})
            .code,
        0);
    EXPECT_EQ(Fathom({"estimate", temp / "beside", "--out", temp / "beside", "--format",
                      "npy,preview,png16"})
                  .code,
              0);
  }
  EXPECT_THAT(Tree(temp / "below"), ElementsAre("a.jpg", "depth/a.png"));
  EXPECT_THAT(Tree(temp / "beside"), ElementsAre("a.jpg", "a.npy", "a.png", "a.preview.png"));
}

TEST_F(CommandLine, EvalScoresWhatEstimateWrites) {
  Fathom({"estimate", Rooms("new/rgb"), "--out", out, "--format", "npy"});
  std::vector<Scores> scores;
  for (const PairFiles& pair : Must(OpenDataset(Rooms("new"))).pairs) {
    const cv::Mat1f estimate =
        Must(ReadDepth(out / pair.image.filename().replace_extension(".npy"), {}));
    scores.push_back(Must(Score(estimate, Must(ReadDepth(pair.depth, {})), /*eigen_crop=*/true)));
  }
  const nlohmann::json printed =
      Fathom({"eval", Rooms("new"), "--eigen-crop", "--json", "--quality", "LOW"})
          .JsonLines()
          .at(0);
  EXPECT_EQ(printed["quality"], "low");
  const nlohmann::ordered_json expected = ToJson(Average(scores));
  for (const auto& [name, value] : expected.items())
    EXPECT_EQ(printed[name], value.get<double>()) << name;
}

TEST_F(CommandLine, StereoOfAPhotographDefaultsToHighQuality) {
  const auto quality = [&](const std::string& flag) {
    return Fathom({"stereo", RoomPhoto(), "--out", out / "a.jpg", "--json", flag})
        .JsonLines()
        .at(0)["quality"];
  };
  EXPECT_EQ(quality("--layout=sbs"), "high");
  EXPECT_EQ(quality("--quality=medium"), "medium");
}

TEST_F(CommandLine, LoadReportsBothWaysOfSending) {
  for (const std::string mode : {"--concurrency=3", "--rate=50"}) {
    const Finished run = Fathom({"load", RoomPhoto(), mode, "--seconds", "0.3", "--json"});
    const nlohmann::json report = run.JsonLines().at(0);
    EXPECT_EQ(run.code, 0);
    EXPECT_GT(report["ok"], 0);
    EXPECT_GE(report["seconds"], 0.3);
    EXPECT_LE(report["latency_ms"]["p50"], report["latency_ms"]["p99"]);
  }
  const Finished bad = Fathom({"load", temp.Write("bad.jpg", "text"), "--seconds", "0.05"});
  EXPECT_EQ(bad.code, 1);
  EXPECT_THAT(bad.out, HasSubstr("INVALID_ARGUMENT"));
}

TEST_F(CommandLine, MistakesAreExplained) {
  EXPECT_THAT(Execute({"fathom", "info", "--models", temp.path()}).err,
              HasSubstr("holds no model version"));
  EXPECT_THAT(Fathom({"eval", Rooms("new"), "--method", "accurate"}).err,
              HasSubstr("has no method 'accurate'"));
  EXPECT_THAT(Fathom({"eval", Rooms("new"), "--quality", "best"}).err,
              HasSubstr("low,medium,high"));
  EXPECT_EQ(Fathom({"eval", Rooms("new"), "--depth-scale", "nan"}).code, 2);
  EXPECT_EQ(Fathom({"estimate", RoomPhoto(), "--out", out, "--format", "gif"}).code, 2);
}

TEST_F(CommandLine, TrainingPrintsTheRangeAndScoresAndPublishes) {
  const Finished run =
      MustExecute({"fathom-train", Rooms("new"), "--out", out, "--backbone", "none"});
  EXPECT_THAT(run.out, AllOf(HasSubstr("12 pairs, depth from"), HasSubstr("mean depth"),
                             HasSubstr("Published version 1")));
  EXPECT_THAT(run.err, HasSubstr("Reading pairs"));
  EXPECT_THAT(MustExecute({"fathom", "info", "--models", out}).out, HasSubstr("Model version 1"));
}

}  // namespace
}  // namespace fathom
