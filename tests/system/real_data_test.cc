// Accuracy through the real programs, on the data sets under $FATHOM_DATA (docs/benchmarks.md).
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/base/environment.h"
#include "engine/dataset/alignment.h"
#include "engine/dataset/depth_file.h"
#include "engine/dataset/scores.h"
#include "tests/server/calls.h"

namespace fathom {
namespace {

using nlohmann::json;

// Copies every third picture, less `margin` pixels a side, at its old size.
fs::path WriteSample(const fs::path& from, const fs::path& to, int margin) {
  Must(CreateFolders(to));
  const std::vector<fs::path> files = ListFiles(from).files;
  for (int i = 0; i < files.size(); i += 3) {
    const cv::Rect window(margin, margin, 640 - 2 * margin, 480 - 2 * margin);
    cv::Mat restored;
    cv::resize(cv::imread(files[i])(window), restored, {640, 480});
    cv::imwrite(to / files[i].filename(), restored);
  }
  return to;
}

class RealData : public testing::Test {
 protected:
  void SetUp() override {
    const std::optional<std::string> folder = Environment("FATHOM_DATA");
    if (!folder) GTEST_SKIP() << "FATHOM_DATA is not set";
    data = *folder;
  }

  fs::path Train(const std::string& name, const std::vector<std::string>& sets) const {
    std::vector<std::string> command = {"fathom-train", "--out", temp / name, "--backbone", "none"};
    for (const std::string& set : sets) command.push_back(data / set / "train");
    MustExecute(command);
    return temp / name;
  }

  json Eval(const ServerProcess& server, const std::string& set, const std::string& method) const {
    std::vector<std::string> command = {"fathom",   "eval",           data / set / "val",
                                        "--server", server.address(), "--method",
                                        method,     "--uncertainty",  "--json"};
    if (set == "nyu") command.emplace_back("--eigen-crop");
    return MustExecute(command).JsonLines().at(0);
  }

  static double UnfamiliarShare(const ServerProcess& server, const fs::path& images,
                                const std::string& method) {
    const TempDir results;
    const std::vector<json> lines =
        MustExecute({"fathom", "estimate", images, "--out", results / "out", "--format", "preview",
                     "--server", server.address(), "--method", method, "--json"})
            .JsonLines();
    const auto unfamiliar = [](const json& line) {
      return line["scale_code"] == "unfamiliar_scene";
    };
    return static_cast<double>(std::ranges::count_if(lines, unfamiliar)) / lines.size();
  }

  void ExpectToKnowRoomsAndNotStreets(const ServerProcess& server,
                                      const std::string& method) const {
    for (const int margin : {0, 8}) {  // Eight pixels remove NYU's white border.
      const fs::path rooms = WriteSample(data / "nyu/val/rgb", temp / absl::StrCat(margin), margin);
      EXPECT_LE(UnfamiliarShare(server, rooms, method), 0.05);
    }
    EXPECT_GE(UnfamiliarShare(server, data / "kitti/val/rgb", method), 0.95);
  }

  void ExpectAStreamToBeNoWorse(const ServerProcess& server, double frame_by_frame) const {
    const std::vector<PairFiles> pairs = Must(OpenDataset(data / "tum/val")).pairs;
    std::vector<std::string> frames(pairs.size());
    std::ranges::transform(pairs, frames.begin(),
                           [](const PairFiles& files) { return Must(ReadFile(files.image)); });
    std::vector<Scores> scores;
    for (const v1::StreamDepthResponse& reply :
         Must(Streamed(Client::Connect(server.address()), frames))) {
      scores.push_back(Must(Score(Must(FloatsOf(reply.result().depth())),
                                  Must(ReadDepth(pairs[reply.frame_index()].depth, {})))));
    }
    EXPECT_LE(Average(scores).abs_rel, frame_by_frame + 1e-5);
  }

  const TempDir temp;
  fs::path data;
};

TEST_F(RealData, Streets) {
  const ServerProcess server(Train("kitti", {"kitti"}));
  const json transfer = Eval(server, "kitti", "transfer");
  EXPECT_LE(transfer["abs_rel"], 0.16);
  EXPECT_GE(transfer["corr"], 0.897);
  const json fast = Eval(server, "kitti", "fast");
  EXPECT_LE(fast["abs_rel"], 0.135);
  // The set has few scenes, so the interval is widened on purpose.
  EXPECT_NEAR(fast["coverage"], 0.93, 0.05);
}

TEST_F(RealData, TenStreetsImproveOnTheStarterAndLeaveItsRoomsAlone) {
  const std::vector<PairFiles> pairs = Must(OpenDataset(data / "kitti/train")).pairs;
  for (int i = 6; i < pairs.size(); i += 13) {
    temp.Copy(pairs[i].image, "ten/rgb" / pairs[i].image.filename());
    temp.Copy(pairs[i].depth, "ten/depth" / pairs[i].depth.filename());
  }
  EXPECT_THAT(MustExecute({"fathom-train", temp / "ten", "--out", temp / "models"}).out,
              HasSubstr("  starter "));
  const ServerProcess server(temp / "models");
  const json streets = Eval(server, "kitti", "accurate");
  EXPECT_LE(streets["abs_rel"], 0.16);
  EXPECT_GE(streets["coverage"], 0.88);

  const auto request = Request(Must(ReadFile(ListFiles(data / "nyu/val/rgb").files.at(0))));
  const auto depth = [&](const ServerProcess& from) {
    return Must(FloatsOf(Must(Client::Connect(from.address()).Estimate(request)).depth())).clone();
  };
  EXPECT_LT(LargestDifference(depth(server), depth(ServerProcess(""))), 1e-3);
}

// The backbone would take CI past its time here. The starter's test stands in for it.
TEST_F(RealData, NewRooms) {
  const ServerProcess server(Train("nyu", {"nyu"}));
  const json transfer = Eval(server, "nyu", "transfer");
  EXPECT_LE(transfer["abs_rel"], 0.29);
  EXPECT_GE(transfer["corr"], 0.705);
  const json fast = Eval(server, "nyu", "fast");
  EXPECT_LE(fast["abs_rel"], 0.255);
  EXPECT_LE(fast["rmse"], 0.84);
  EXPECT_GE(fast["corr"], 0.745);
  EXPECT_NEAR(fast["coverage"], 0.9, 0.05);
  EXPECT_LE(Eval(server, "nyu", "stack")["abs_rel"], 0.31);
  ExpectToKnowRoomsAndNotStreets(server, "fast");
}

TEST_F(RealData, ARevisitedDeskAloneAndTogetherWithStreets) {
  const ServerProcess alone(Train("tum", {"tum"}));
  const json transfer = Eval(alone, "tum", "transfer");
  EXPECT_LE(transfer["abs_rel"], 0.03);
  EXPECT_GE(transfer["corr"], 0.97);
  const json fast = Eval(alone, "tum", "fast");
  EXPECT_LE(fast["abs_rel"], 0.02);
  EXPECT_NEAR(fast["coverage"], 0.9, 0.05);
  ExpectAStreamToBeNoWorse(alone, fast["abs_rel"]);

  const ServerProcess together(Train("both", {"tum", "kitti"}));
  EXPECT_LE(Eval(together, "tum", "transfer")["abs_rel"], 1.05 * transfer["abs_rel"].get<double>());
  EXPECT_LE(Eval(together, "kitti", "transfer")["abs_rel"], 0.16);
}

TEST_F(RealData, SetsAsPublishedTrainAndScoreAndNoneSeemsMisaligned) {
  for (const auto& [name, pairs] : std::map<std::string, int>{{"tum", 6}, {"make3d", 3}}) {
    const fs::path folder = data / "as_published" / name;
    MustExecute({"fathom-train", folder, "--out", temp / name, "--strict"});
    const json scores = MustExecute({"fathom", "eval", folder, "--models", temp / name, "--json"})
                            .JsonLines()
                            .at(0);
    EXPECT_EQ(scores["images"], pairs);
    EXPECT_LT(scores["abs_rel"], 0.2);
  }
  for (const char* set : {"nyu", "tum", "kitti"})
    Must(CheckAlignment(Must(OpenDataset(data / set)), {}));
}

TEST_F(RealData, TheStarterKnowsRoomsAndOrdersStreets) {
  const ServerProcess starter("");
  const json rooms = Eval(starter, "nyu", "accurate");
  EXPECT_LE(rooms["abs_rel"], 0.135);
  EXPECT_GE(rooms["delta1"], 0.84);
  EXPECT_NEAR(rooms["coverage"], 0.9, 0.05);
  EXPECT_LE(Eval(starter, "nyu", "fast")["abs_rel"], 0.275);
  EXPECT_GE(Eval(starter, "kitti", "accurate")["corr"], 0.82);
  ExpectToKnowRoomsAndNotStreets(starter, "accurate");
  // The images have the training images' size, but no lens.
  EXPECT_EQ(rooms["relative"], rooms["images"]);
  EXPECT_LE(rooms["median_uncertainty"], 0.32);
  const json other_cameras = MustExecute({"fathom", "eval", data / "cameras", "--server",
                                          starter.address(), "--uncertainty", "--json"})
                                 .JsonLines()
                                 .at(0);
  EXPECT_GE(other_cameras["metric_coverage"], 0.8);
}

}  // namespace
}  // namespace fathom
