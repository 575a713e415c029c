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

// Pictures cropped by 8 pixels a side, which removes NYU's white border, at their old size.
void WriteCropped(const fs::path& from, const fs::path& to) {
  Must(CreateFolders(to));
  for (const fs::path& file : ListFiles(from).files) {
    cv::Mat restored;
    cv::resize(cv::imread(file)(cv::Rect(8, 8, 624, 464)), restored, {640, 480});
    cv::imwrite(to / file.filename(), restored);
  }
}

class RealData : public testing::Test {
 protected:
  void SetUp() override {
    const std::optional<std::string> folder = Environment("FATHOM_DATA");
    if (!folder) GTEST_SKIP() << "FATHOM_DATA is not set";
    data = *folder;
  }

  fs::path Train(const std::string& name, const std::vector<std::string>& sets,
                 const std::string& backbone = "none") const {
    std::vector<std::string> command = {"fathom-train", "--out", temp / name, "--backbone",
                                        backbone};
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

  double UnfamiliarShare(const ServerProcess& server, const fs::path& images,
                         const std::string& method) const {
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
    WriteCropped(data / "nyu/val/rgb", temp / "cropped");
    EXPECT_LE(UnfamiliarShare(server, data / "nyu/val/rgb", method), 0.05);
    EXPECT_LE(UnfamiliarShare(server, temp / "cropped", method), 0.05);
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

TEST_F(RealData, EachSetAloneAndAllTogether) {
  const ServerProcess together(Train("all", {"nyu", "tum", "kitti"}));
  struct Limits {
    std::string set;
    double transfer_abs_rel;
    double transfer_corr;
    double fast_abs_rel;
  };
  for (const Limits& limits : {Limits{"nyu", 0.29, 0.705, 0.255},
                               {"tum", 0.03, 0.97, 0.02},
                               {"kitti", 0.16, 0.897, 0.135}}) {
    SCOPED_TRACE(limits.set);
    // The backbone on every set would take CI past its time. The starter stands for NYU.
    const bool with_backbone = limits.set == "kitti";
    const ServerProcess alone(
        Train(limits.set, {limits.set}, with_backbone ? "dinov2-small" : "none"));
    const json transfer = Eval(alone, limits.set, "transfer");
    EXPECT_LE(transfer["abs_rel"], limits.transfer_abs_rel);
    EXPECT_GE(transfer["corr"], limits.transfer_corr);
    EXPECT_LE(Eval(together, limits.set, "transfer")["abs_rel"],
              1.05 * transfer["abs_rel"].get<double>());
    const json fast = Eval(alone, limits.set, "fast");
    EXPECT_LE(fast["abs_rel"], limits.fast_abs_rel);
    EXPECT_NEAR(fast["coverage"], 0.9, 0.05);
    if (with_backbone) {
      const json accurate = Eval(alone, limits.set, "accurate");
      EXPECT_LE(accurate["abs_rel"], 0.095);
      EXPECT_NEAR(accurate["coverage"], 0.9, 0.05);
    }
    if (limits.set == "tum") ExpectAStreamToBeNoWorse(alone, fast["abs_rel"]);
    if (limits.set != "nyu") continue;

    EXPECT_LE(fast["rmse"], 0.84);
    EXPECT_GE(fast["corr"], 0.745);
    EXPECT_LE(Eval(alone, "nyu", "stack")["abs_rel"], 0.31);
    ExpectToKnowRoomsAndNotStreets(alone, "fast");
  }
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
  EXPECT_LE(rooms["abs_rel"], 0.13);
  EXPECT_GE(rooms["delta1"], 0.84);
  EXPECT_NEAR(rooms["coverage"], 0.9, 0.05);
  EXPECT_LE(Eval(starter, "nyu", "fast")["abs_rel"], 0.275);
  EXPECT_GE(Eval(starter, "kitti", "accurate")["corr"], 0.84);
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
