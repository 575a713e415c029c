// What the trainer does to a store that is in service.
#include <csignal>
#include <thread>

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
  EXPECT_FALSE(fs::exists(store / ".staging"));
}

TEST_F(Publishing, AFullDiskIsAnErrorThatChangesNothing) {
  std::vector<std::string> limited = Trainer({"--keep", "1"});
  limited.insert(limited.begin(),
                 {"/bin/bash", "-c", R"(trap '' XFSZ; ulimit -f 500; exec "$@")", "-"});
  const Finished run = Execute(limited);
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.err, HasSubstr("model.bin"));
  EXPECT_THAT(Versions(), ElementsAre(1));
  EXPECT_FALSE(fs::exists(store / ".staging"));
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
  const Finished refused = Execute(Trainer({"--validate", Rooms("revisit")}));
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err,
              AllOf(HasSubstr("clearly worse"), HasSubstr("version 1 has"), HasSubstr("--force")));
  EXPECT_THAT(Versions(), ElementsAre(1));
  MustExecute(Trainer({"--validate", Rooms("revisit"), "--force"}));
  MustExecute(Trainer({"--validate", Rooms("revisit")}));  // As good as the forced one.
  EXPECT_THAT(Versions(), ElementsAre(3, 2, 1));
  EXPECT_THAT(Execute(Trainer({"--validate", temp / "missing"})).err,
              Not(HasSubstr("Reading pairs")));
}

}  // namespace
}  // namespace fathom
