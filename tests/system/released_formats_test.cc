// A model that any release has stored must open in this one, and score as it did.
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/base/environment.h"
#include "engine/model/format.h"
#include "engine/model/parameters.h"
#include "tests/server/calls.h"

namespace fathom {
namespace {

using nlohmann::json;

// `released` maps each method to the AbsRel that the release gave.
void ExpectScores(const ServerProcess& server, const fs::path& dataset, const json& released,
                  bool eigen_crop = false) {
  EXPECT_EQ(released.size(), 4);
  for (const auto& [method, abs_rel] : released.items()) {
    std::vector<std::string> command = {"fathom",         "eval",     dataset, "--server",
                                        server.address(), "--method", method,  "--json"};
    if (eigen_crop) command.emplace_back("--eigen-crop");
    EXPECT_LE(MustExecute(command).JsonLines().at(0)["abs_rel"],
              1.03 * abs_rel.get<double>() + 0.002)
        << dataset << " by " << method;
  }
}

// Pastes an oval of `stranger` into the middle of a recorded place.
void ExpectANewThingToBeSeen(const ServerProcess& server, const fs::path& place,
                             const fs::path& stranger) {
  const cv::Mat image = cv::imread(place);
  cv::Mat1b thing = cv::Mat1b::zeros(image.size());
  cv::ellipse(thing, image.size() / 2, {60, 110}, 0, 0, 360, 255, cv::FILLED);
  cv::Mat entered = image.clone();
  cv::imread(stranger).copyTo(entered, thing);
  const Client client = Client::Connect(server.address());
  for (const v1::Method method : {v1::METHOD_TRANSFER, v1::METHOD_FAST, v1::METHOD_ACCURATE}) {
    SCOPED_TRACE(absl::StrCat(place.string(), " by ", v1::Method_Name(method)));
    v1::EstimateDepthRequest request = Request(Encoded(".jpg", image));
    request.set_method(method);
    request.set_uncertainty(true);
    request.set_changed(true);
    const v1::EstimateDepthResponse before = Must(client.Estimate(request));
    request.set_image(Encoded(".jpg", entered));
    const v1::EstimateDepthResponse now = Must(client.Estimate(request));
    EXPECT_LE(before.changed_share(), 0.02);
    const cv::Mat1b marked = Must(MaskOf(now.changed()));
    EXPECT_GE(cv::countNonZero(marked & thing), 0.6 * cv::countNonZero(marked | thing));
    EXPECT_LT(cv::mean(Must(FloatsOf(now.depth())) / Must(FloatsOf(before.depth())), thing)[0],
              0.9);
    EXPECT_GT(cv::mean(Must(FloatsOf(now.uncertainty())), thing)[0], 0.15);
  }
}

TEST(Format1, AModelOfRenderedRoomsScoresAsItDidSeesChangesAndIsLeftAsItIs) {
  const TempDir store;
  MustExecute({"/usr/bin/env", "cmake", "-E", "chdir", store.path(), "cmake", "-E", "tar", "xf",
               SourceFile("tests/data/format-1.tar.xz")});
  const std::string stored = Must(ReadFile(store / "1/model.bin"));
  const json released = json::parse(Must(ReadFile(SourceFile("tests/data/format-1.json"))));
  const ServerProcess server(store.path());
  for (const char* set : {"revisit", "new"}) ExpectScores(server, Rooms(set), released.at(set));
  ExpectANewThingToBeSeen(server, Rooms("revisit/rgb/room00000_000.jpg"), RoomPhoto());
  // Format 1 has one grid, which serves every quality.
  v1::EstimateDepthRequest request = Request();
  const Client client = Client::Connect(server.address());
  const cv::Mat1f usual = Must(FloatsOf(Must(client.Estimate(request)).depth())).clone();
  request.set_quality(v1::QUALITY_HIGH);
  EXPECT_EQ(LargestDifference(Must(FloatsOf(Must(client.Estimate(request)).depth())), usual), 0);
  EXPECT_TRUE(Must(ReadFile(store / "1/model.bin")) == stored);

  // A large model's views are read one by one, from this format's own layout.
  const Model held = Must(ReadModel(store / "1"));
  const Model paged = Must(ReadModel(store / "1", /*max_held_bytes=*/0));
  ASSERT_EQ(paged.parameters->views.size(), held.parameters->views.size());
  for (int pair = 0; const StoredView& view : held.parameters->views.held) {
    const auto read = paged.parameters->views.At(pair++);
    EXPECT_TRUE(read->camera == view.camera && read->descriptors == view.descriptors &&
                read->keypoint_depths_m == view.keypoint_depths_m && read->grey == view.grey &&
                read->depth.levels == view.depth.levels);
  }
}

TEST(Format1, AModelOfRealDataScoresAsItDidAndSeesChanges) {
  const std::optional<std::string> folder = Environment("FATHOM_DATA");
  if (!folder) GTEST_SKIP() << "FATHOM_DATA is not set";
  const fs::path data = *folder;
  const fs::path store = data / "../models/format-1";
  const json released = json::parse(Must(ReadFile(store / "scores.json")));
  const ServerProcess server(store);
  ExpectScores(server, data / "tum/val", released.at("tum/val"));
  ExpectScores(server, data / "nyu/val", released.at("nyu/val"), /*eigen_crop=*/true);
  const std::vector<fs::path> frames = ListFiles(data / "tum/val/rgb").files;
  const std::vector<fs::path> strangers = ListFiles(data / "nyu/val/rgb").files;
  for (int i = 0; i < frames.size(); i += 25)
    ExpectANewThingToBeSeen(server, frames[i], strangers[i]);
}

}  // namespace
}  // namespace fathom
