#include "trainer/train.h"

#include <nlohmann/json.hpp>

#include "engine/model/parameters.h"
#include "engine/model/store.h"
#include "engine/pipeline.h"
#include "engine/rooms/room_set.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

using nlohmann::json;

class Training : public testing::Test {
 protected:
  // In the layout of two folders, so without scene labels.
  fs::path Render(const fs::path& name, RoomSet set) const {
    set.size = {320, 240};
    Must(WriteRoomSet(set, temp / name));
    fs::remove(temp / name / "pairs.csv");
    return temp / name;
  }

  const TempDir temp;
};

TEST_F(Training, TheSameDataGivesTheSameBytesOnAnyNumberOfThreads) {
  const fs::path data = Render("data", {.rooms = 12});
  for (const int threads : {1, 3}) {
    Must(Publish(Must(Train({.ingest = {{data}}, .workers = {threads}})), temp / "models"));
  }
  for (const std::string file : {"model.bin", "manifest.json"}) {
    EXPECT_TRUE(Must(ReadFile(temp / "models/1" / file)) ==
                Must(ReadFile(temp / "models/2" / file)))
        << file;
  }
}

TEST_F(Training, CrossValidationBeatsTheMeanAndRevisitsScoreBest) {
  const json folds =
      json::parse(Must(LoadVersion(Rooms("models"), 1)).manifest)["data"][0]["cross_validation"];
  const double new_place = folds["scene_left_out"]["transfer"]["abs_rel"];
  EXPECT_LT(new_place, 0.8 * folds["scene_left_out"]["mean_depth"]["abs_rel"].get<double>());
  EXPECT_GT(new_place, 0.08);  // Far lower would mean that the held-out room was seen.
  EXPECT_LT(folds["pair_left_out"]["transfer"]["abs_rel"], new_place);
}

TEST_F(Training, UnlabelledViewsOfARoomFormOneScene) {
  const Model model =
      Must(Train({{.datasets = {Render("data", {.rooms = 4, .views_per_room = 8})}}}));
  for (int pair = 0; pair < 32; ++pair)
    EXPECT_EQ(model.parameters->index.scene_of_pair[pair], pair / 8) << pair;
}

TEST_F(Training, SeveralDataSetsAreScoredApart) {
  const Model model = Must(Train(
      {{.datasets = {Render("a", {.rooms = 3}), Render("b", {.first_room = 50, .rooms = 2})}}}));
  const json manifest = json::parse(model.manifest);
  EXPECT_EQ(manifest["pairs"], 15);
  EXPECT_EQ(manifest["data"][0]["cross_validation"]["pair_left_out"]["transfer"]["images"], 9);
  EXPECT_EQ(manifest["data"][1]["cross_validation"]["pair_left_out"]["transfer"]["images"], 6);
}

TEST_F(Training, LabelsBelongToTheirDataSetAndAPairListedTwiceCountsOnce) {
  for (const int room : {0, 1}) {
    const std::string stem = absl::StrCat("room0000", room, "_000");
    const std::string row = absl::StrCat("rgb/", stem, ".jpg,depth/", stem, ".png,hall\n");
    Must(WriteFile(Render(stem, {.first_room = 0UL + room, .rooms = 1}) / "pairs.csv",
                   absl::StrCat("image,depth,scene\n", row, row)));
  }
  const Model model = Must(Train({{.datasets = {temp / "room00000_000", temp / "room00001_000"}}}));
  EXPECT_THAT(model.parameters->index.scene_of_pair, ElementsAre(0, 1));
}

TEST_F(Training, TooFewPairsGiveCautiousAnswersAndSaySo) {
  const Model model = Must(Train({{.datasets = {Render("data", {.rooms = 3})}}}));
  EXPECT_THAT(model.manifest, AllOf(HasSubstr("need 10 pairs"), HasSubstr("cautious default")));
  const std::string photo = Must(ReadFile(RoomPhoto()));
  EXPECT_THAT(Outcome(EstimateDepth(model, photo, {Method::kFast})),
              HasSubstr("needs 10 training pairs"));
  const Estimate estimate = Must(EstimateDepth(model, photo, {.uncertainty = true}));
  EXPECT_FALSE(TextOf(estimate.verdict).metric);
  EXPECT_GT(cv::mean(estimate.uncertainty)[0], 0.8);
}

TEST_F(Training, OnePlaceAndAStrayFrameStillTellAStranger) {
  const fs::path data = Render("data", {.rooms = 1, .views_per_room = 14});
  temp.Write("data/rgb/stray.png", Encoded(".png", cv::Mat3b::zeros(240, 320)));
  temp.Copy(data / "depth/room00000_000.png", "data/depth/stray.png");
  const Model model = Must(Train({{.datasets = {data}}}));
  EXPECT_EQ(Must(EstimateDepth(model, Encoded(".png", Noise({320, 240}, CV_8UC3, 1)))).verdict,
            Verdict::kUnfamiliarScene);
}

TEST_F(Training, OnePairIsEnough) {
  const Model model =
      Must(Train({{.datasets = {Render("data", {.rooms = 1, .views_per_room = 1})}}}));
  EXPECT_THAT(model.manifest, HasSubstr("one pair is too few to tune or score"));
  EXPECT_EQ(Must(EstimateDepth(model, Must(ReadFile(temp / "data/rgb/room00000_000.jpg"))))
                .registered_views,
            1);
  EXPECT_TRUE(cv::checkRange(Must(EstimateDepth(model, Must(ReadFile(RoomPhoto())))).depth_m, true,
                             nullptr, 0.5, 10));
}

TEST_F(Training, BadPairsAreNamedAndLeftOutUnlessStrict) {
  TrainOptions options{{.datasets = {Render("data", {.rooms = 3})}}};
  temp.Write("data/rgb/room00000_001.jpg", "not a picture");
  fs::remove(temp / "data/depth/room00002_000.png");
  std::vector<std::string> named;
  options.ingest.warn = [&](std::string_view problem) { named.emplace_back(problem); };
  const Model model = Must(Train(options));
  EXPECT_THAT(named, ElementsAre(HasSubstr("room00002_000.jpg: no depth map"),
                                 HasSubstr("room00000_001.jpg: not a JPEG")));
  EXPECT_EQ(model.parameters->views.size(), 7);
  // The records after a gap still belong to their images.
  const TracedEstimate last = EstimateFrame(
      *model.parameters, Must(DecodeFrame(Must(ReadFile(temp / "data/rgb/room00002_002.jpg")))));
  EXPECT_EQ(last.trace.neighbours[0].entry, EntryOf(6));
  EXPECT_GE(last.registered_views, 1);
  options.ingest.strict = true;
  EXPECT_THAT(Outcome(Train(options)), HasSubstr("unreadable or unmatched pairs: 2"));
}

TEST_F(Training, OnePictureOfDepthStopsIt) {
  const TrainOptions options{{.datasets = {Render("data", {.rooms = 2})}}};
  temp.Write("data/depth/room00001_001.png", Encoded(".png", Noise({64, 48}, CV_8UC3, 1)));
  EXPECT_THAT(Outcome(Train(options)), HasSubstr("room00001_001.png: a colour picture"));
}

TEST_F(Training, DepthThatCannotBeMetresNamesTheFlag) {
  EXPECT_THAT(
      Outcome(Train({{.datasets = {Render("data", {.rooms = 1})}, .depth_units_per_metre = 1}})),
      AllOf(HasSubstr("unlikely to be metres"), HasSubstr("--depth-scale")));
}

}  // namespace
}  // namespace fathom
