// What the trainer does to a store that is in service.
#include <csignal>
#include <thread>

#include <opencv2/imgcodecs.hpp>

#include "engine/model/store.h"
#include "tests/support/process.h"

namespace fathom {
namespace {

class Publishing : public testing::Test {
 protected:
  Publishing() {
    MustExecute(
        {"fathom-rooms", "--out", few, "--rooms", "1", "--views", "2", "--first-room", "77"});
  }

  std::vector<std::string> Trainer(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {Program("fathom-train"), few, "--out", store});
    return flags;
  }

  // Each must load.
  std::vector<int64_t> Versions() const {
    std::vector<int64_t> versions = Must(ListVersions(store));
    for (const int64_t version : versions) Must(LoadVersion(store, version));
    return versions;
  }

  std::vector<std::string> HiddenNames() const {
    std::vector<std::string> names;
    for (const fs::path& path : fs::directory_iterator(store)) {
      const std::string name = path.filename();
      if (name.starts_with('.')) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
  }

  const TempDir temp;
  const fs::path few = temp / "few";
  const fs::path store = temp.Copy(Rooms("models"), "models");
};

TEST_F(Publishing, AKillWhileWritingLeavesTheStoreValid) {
  for (int delay_us = 0; delay_us < 12'000; delay_us += 1500) {
    const size_t before = Versions().size();
    fs::remove(store / ".lock");
    Process trainer(Trainer());
    for (int tries = 0; tries < 300'000 && !fs::exists(store / ".lock"); ++tries) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(delay_us));
    trainer.Signal(SIGKILL);
    trainer.Wait();
    EXPECT_GE(Versions().size(), before);
  }
  MustExecute(Trainer());
  EXPECT_THAT(HiddenNames(), ElementsAre(".cache", ".last-version", ".lock"));
}

TEST_F(Publishing, AFullDiskIsAnErrorThatChangesNothing) {
  std::vector<std::string> limited = Trainer({"--keep", "1"});
  limited.insert(limited.begin(), {"/bin/bash", "-c", R"(ulimit -f 500; exec "$@")", "-"});
  const Finished run = Execute(limited);
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.err, HasSubstr("model.bin"));
  EXPECT_THAT(Versions(), ElementsAre(1));
  EXPECT_THAT(HiddenNames(), ElementsAre(".cache", ".last-version", ".lock"));
}

TEST_F(Publishing, TwoAtOnceGetTheirOwnNumbersAndKeepCountsOnlyValidVersions) {
  Process first(Trainer());
  Process second(Trainer());
  EXPECT_EQ(first.Wait().code + second.Wait().code, 0);
  EXPECT_THAT(Versions(), ElementsAre(3, 2, 1));
  fs::resize_file(store / "3/model.bin", 9);
  MustExecute(Trainer({"--keep", "2"}));
  EXPECT_THAT(Must(ListVersions(store)), ElementsAre(4, 3, 2));
  const fs::path recording = temp.Write("models/2024/manifest.json", "{}");
  MustExecute(Trainer({"--keep", "1"}));
  EXPECT_THAT(Must(ListVersions(store)), ElementsAre(2025, 2024));
  EXPECT_TRUE(fs::exists(recording));
}

TEST_F(Publishing, AClearlyWorseModelIsPublishedOnlyByForce) {
  const std::string warm_start = Must(ReadFile(store / ".cache/head-start"));
  const Finished refused = Execute(Trainer({"--validate", Rooms("revisit")}));
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err,
              AllOf(HasSubstr("clearly worse"), HasSubstr("version 1 has"), HasSubstr("--force")));
  EXPECT_THAT(Versions(), ElementsAre(1));
  EXPECT_TRUE(Must(ReadFile(store / ".cache/head-start")) == warm_start);
  MustExecute(Trainer({"--validate", Rooms("revisit"), "--force"}));
  EXPECT_FALSE(fs::exists(store / ".cache/head-start"));   // Its pairs have gone.
  MustExecute(Trainer({"--validate", Rooms("revisit")}));  // As good as the forced one.
  EXPECT_THAT(Versions(), ElementsAre(3, 2, 1));
  EXPECT_THAT(Execute(Trainer({"--validate", temp / "missing"})).err,
              Not(HasSubstr("Reading pairs")));
}

TEST_F(Publishing, OtherPeoplesFilesInTheStoreAreLeftAlone) {
  const std::vector<std::string> names = {
      ".cache/head-start", ".cache/tokens/" + std::string(64, 'a'), ".cache/tokens/more/notes",
      ".staging/model.bin", "1/notes"};
  for (const std::string& name : names) temp.Write("models/" + name, "mine");
  MustExecute(Trainer({"--keep", "1"}));
  for (const std::string& name : names) EXPECT_EQ(Must(ReadFile(store / name)), "mine");
  EXPECT_FALSE(fs::exists(store / "1/model.bin"));
}

TEST_F(Publishing, KeepCountsAFolderOnceAndBreaksNoLink) {
  for (const char* copy : {"models/2", "models/3", "models/4"}) temp.Copy(store / "1", copy);
  fs::create_directory_symlink("4", store / "5");
  fs::create_directory_symlink("1", store / "6");
  Must(Prune(store, 3));
  EXPECT_THAT(Versions(), ElementsAre(6, 5, 4, 3, 1));
  Must(Prune(store, 1));
  EXPECT_THAT(Versions(), ElementsAre(6, 5, 4, 1));
}

TEST_F(Publishing, AModelInTheWrongUnitIsRefusedEvenAsTheFirst) {
  fs::remove_all(store);
  const Finished wrong = Execute(Trainer({"--depth-scale", "5000", "--validate", few}));
  EXPECT_THAT(wrong.err, AllOf(HasSubstr("not published"), HasSubstr("--validate-depth-scale")));
  EXPECT_THAT(Versions(), IsEmpty());
  MustExecute(
      Trainer({"--depth-scale", "5000", "--validate", few, "--validate-depth-scale", "5000"}));
  EXPECT_THAT(Versions(), ElementsAre(1));
}

TEST_F(Publishing, MirroredDepthIsRefusedUnlessAllowed) {
  for (const fs::path& file : ListFiles(few / "depth").files) {
    cv::Mat mirrored;
    cv::flip(cv::imread(file, cv::IMREAD_UNCHANGED), mirrored, 1);
    cv::imwrite(file, mirrored);
  }
  for (const std::vector<std::string>& command :
       {Trainer(),
        {"fathom-train", Rooms("new"), "--out", store, "--validate", few},
        {"fathom", "eval", few, "--models", store}}) {
    const Finished run = Execute(command);
    EXPECT_EQ(run.code, 1);
    EXPECT_THAT(run.err,
                AllOf(HasSubstr("mirrored left to right"), HasSubstr("--allow-misaligned")));
  }
  MustExecute({"fathom", "eval", few, "--models", store, "--allow-misaligned"});
  MustExecute(Trainer({"--allow-misaligned"}));
  EXPECT_THAT(Versions(), ElementsAre(2, 1));
}

}  // namespace
}  // namespace fathom
