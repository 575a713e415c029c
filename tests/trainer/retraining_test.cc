// What a training takes from the one before it.

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <opencv2/imgcodecs.hpp>

#include "engine/model/parameters.h"
#include "engine/model/store.h"
#include "engine/rooms/room_set.h"
#include "engine/stages/backbone/convert.h"
#include "tests/support/process.h"
#include "tests/support/random_backbone.h"
#include "trainer/cache/token_cache.h"
#include "trainer/cache/warm_start.h"

namespace fathom {
namespace {

class Retraining : public testing::Test {
 protected:
  Retraining() {
    Must(WriteRoomSet({.rooms = 12, .views_per_room = 1, .size = {320, 240}}, temp / "data"));
  }

  // On the first `pairs` of the twelve.
  Model Train(int pairs, std::vector<std::string> flags = {}) {
    std::string rows = "image,depth,scene\n";
    for (int room = 0; room < pairs; ++room)
      rows += absl::StrFormat("rgb/room%05d_000.jpg,depth/room%05d_000.png,%d\n", room, room, room);
    temp.Write("data/pairs.csv", rows + added_rows);
    flags.insert(flags.begin(),
                 {"fathom-train", temp / "data", "--out", temp / "models", "--backbone", backbone});
    MustExecute(flags);
    return Must(LoadVersion(temp / "models", ++versions));
  }

  std::string Bytes(int version) const {
    return Must(ReadFile(VersionFolder(temp / "models", version) / "model.bin"));
  }

  static bool WentOn(const Model& model) {
    return absl::StrContains(model.manifest, "went on from");
  }

  const TempDir temp;
  const Setting cache{"FATHOM_CACHE", temp / "cache"};
  std::string backbone = "none";
  std::string added_rows;
  int versions = 0;
};

TEST_F(Retraining, AnAddedPairKeepsTheTokensAndMovesTheNetworksALittle) {
  backbone = temp.Write("random.safetensors", AsSafetensors(RandomDinov2()));
  const Model first = Train(11);
  std::map<fs::path, fs::file_time_type> written;
  for (const fs::path& file : ListFiles(temp / "models/.cache/tokens").files)
    written[file] = fs::last_write_time(file);
  const Model second = Train(12);
  EXPECT_TRUE(WentOn(second));
  EXPECT_EQ(second.parameters->views.size(), 12);
  const auto untouched = [](const auto& file) {
    return fs::exists(file.first) && fs::last_write_time(file.first) == file.second;
  };
  // Each pair as it is, mirrored and zoomed. Among so few, one more can change how others are
  // cropped.
  EXPECT_GE(std::ranges::count_if(written, untouched), 11 * 3);

  const auto change = [](const Layer& a, const Layer& b) {
    return (a.weights - b.weights).norm() / a.weights.norm();
  };
  const auto small = AllOf(testing::Gt(0), testing::Lt(0.4));
  EXPECT_THAT(change(first.parameters->pretrained.decoder.layers[0],
                     second.parameters->pretrained.decoder.layers[0]),
              small);
  EXPECT_THAT(change(first.parameters->stack.fast_combiner.layers[1],
                     second.parameters->stack.fast_combiner.layers[1]),
              small);

  Train(11);
  EXPECT_TRUE(Bytes(1) == Bytes(3));  // Nothing of the second run is left.
  Train(3);
  EXPECT_THAT(ListFiles(temp / "models/.cache").files, IsEmpty());
}

TEST_F(Retraining, ChangedRemovedOrManyAddedPairsStartAfresh) {
  Train(10);
  EXPECT_FALSE(WentOn(Train(12)));
  Train(11);
  Train(11, {"--no-cache"});
  EXPECT_TRUE(Bytes(3) == Bytes(4));
  fs::copy_file(temp / "data/depth/room00001_000.png", temp / "data/depth/room00000_000.png",
                fs::copy_options::overwrite_existing);
  EXPECT_FALSE(WentOn(Train(12)));
}

TEST_F(Retraining, SoDoAStrangePairAndTheFlag) {
  Train(11);
  EXPECT_FALSE(WentOn(Train(12, {"--afresh"})));
  Train(11);
  temp.Write("data/rgb/room00011_000.jpg", Encoded(".jpg", Noise({320, 240}, CV_8UC3, 1)));
  EXPECT_FALSE(WentOn(Train(12)));
}

TEST_F(Retraining, AWarmStartThatIsRefusedLateLeavesNoTrace) {
  // The added pair shows room 1 under room 0's label, which joins scenes of two folds.
  temp.Copy(temp / "data/rgb/room00001_000.jpg", "data/again.jpg");
  temp.Copy(temp / "data/depth/room00001_000.png", "data/again.png");
  Train(12);
  added_rows = "again.jpg,again.png,0\n";
  EXPECT_FALSE(WentOn(Train(12)));
  Train(12, {"--afresh"});
  EXPECT_TRUE(Bytes(2) == Bytes(3));
}

TEST_F(Retraining, AWarmStartThatCannotBeReadIsReplaced) {
  Train(11);
  fs::resize_file(temp / "models/.cache/head-start", 1000);
  EXPECT_FALSE(WentOn(Train(12)));
  EXPECT_GT(fs::file_size(temp / "models/.cache/head-start"), 1000);
}

TEST(WarmStart, EarlierPairsKeepTheirFoldsAndAddedOnesFollowTheirScenes) {
  constexpr int kAdded = WarmStart::kAdded;
  const WarmStart start{.folds = {2, {kAdded, 0, 0, 0, 1, kAdded, kAdded}}};
  EXPECT_THAT(ExtendFolds(start, std::vector{0, 0, 0, 1, 2, 3, 3}).value_or(Folds()).of_pair,
              ElementsAre(0, 0, 0, 0, 1, 1, 1));
  EXPECT_FALSE(ExtendFolds(start, std::vector{0, 0, 0, 1, 1, 1, 3}));  // One scene in two parts.
}

TEST(TokenCache, GivesTheBackbonesTokensWhateverStateItsFilesAreIn) {
  const TempDir temp;
  const Backbone backbone(Must(ConvertDinov2(AsSafetensors(RandomDinov2()))));
  const cv::Mat3b photo = cv::imread(RoomPhoto());
  const auto run = [&](const fs::path& folder) {
    return TokenCache(backbone, folder).Run(photo, {8, 6}).Unpack().cells;
  };
  const Matrix uncached = run("");
  EXPECT_LT((uncached - backbone.Run(photo, {8, 6}).cells).cwiseAbs().maxCoeff(), 0.03);
  EXPECT_TRUE(run(temp.path()) == uncached);
  EXPECT_TRUE(run(temp.path()) == uncached);

  const fs::path file = ListFiles(temp.path()).files.at(0);
  std::string bytes = Must(ReadFile(file));
  ++bytes[1000];
  Must(WriteFile(file, bytes));
  EXPECT_TRUE(run(temp.path()) == uncached);
  EXPECT_TRUE(run(file / "cannot-be-made") == uncached);

  TokenCache(backbone, temp.path()).DropUnused();
  EXPECT_TRUE(fs::is_empty(temp.path()));
}

TEST(TokenCache, KeepsNoMoreThanItsLimitOnDisk) {
  const TempDir temp;
  const Backbone backbone(Must(ConvertDinov2(AsSafetensors(RandomDinov2()))));
  constexpr int64_t kLimit = 150'000;
  TokenCache cache(backbone, temp.path(), kLimit);
  for (int seed = 0; seed < 8; ++seed) cache.Run(Noise({64, 48}, CV_8UC3, seed), {8, 6});
  uintmax_t bytes = 0;
  for (const fs::path& file : ListFiles(temp.path()).files) bytes += fs::file_size(file);
  EXPECT_THAT(bytes, AllOf(testing::Gt(kLimit / 2), testing::Le(kLimit)));
}

}  // namespace
}  // namespace fathom
