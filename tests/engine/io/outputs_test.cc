#include "engine/io/results/outputs.h"

#include <sys/stat.h>

#include <fstream>

#include "engine/base/parallel.h"
#include "engine/rooms/room_set.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

class Output : public testing::Test {
 protected:
  // As a new run would. Returns the refusal, if there is one.
  static std::string Write(const fs::path& path, std::string_view contents,
                           bool overwrite = false) {
    return std::string(Outputs({"test", overwrite}).Write(path, contents).message());
  }

  const TempDir temp;
  const fs::path file = temp / "a.npy";
};

TEST_F(Output, AResultIsReplacedOnlyByItsCommandAndWhileItIsUnchanged) {
  EXPECT_EQ(Write(file, "first"), "");
  EXPECT_EQ(Write(file, "again"), "");
  EXPECT_THAT(Outputs({"other"}).Check(file).message(), HasSubstr("which `test` wrote"));

  const fs::file_time_type written = fs::last_write_time(file);
  std::ofstream(file) << "AGAIN";
  fs::last_write_time(file, written);
  EXPECT_THAT(Write(file, "third"), AllOf(HasSubstr("has changed"), HasSubstr("--overwrite")));
  EXPECT_FALSE(Outputs({"test"}).Remove(file).ok());
  EXPECT_EQ(Must(ReadFile(file)), "AGAIN");
  EXPECT_EQ(Write(file, "third", /*overwrite=*/true), "");
  EXPECT_EQ(Write(file, "fourth"), "");
}

TEST_F(Output, AFileThatAppearsDuringTheWorkIsKept) {
  Outputs outputs({"test"});
  Must(outputs.Check(file));
  temp.Write("a.npy", "theirs");
  EXPECT_THAT(outputs.Write(file, "ours").message(), HasSubstr("did not write"));
  EXPECT_EQ(std::distance(fs::directory_iterator(temp.path()), {}), 1);
}

TEST_F(Output, AnInputOrAModelIsSafeUnderEveryName) {
  const fs::path input = temp.Write("in/photo", "photo");
  const fs::path store = temp.Copy(Rooms("models"), "models");
  Outputs outputs({"test", /*overwrite=*/true});
  outputs.Protect(input);
  for (const fs::path& target : {input, store / "1/model.bin", store / "1/manifest.json"}) {
    const TempDir links;
    fs::create_symlink(target, links / "soft");
    fs::create_hard_link(target, links / "hard");
    fs::create_directory_symlink(target.parent_path(), links / "folder");
    for (const fs::path& name :
         {target, links / "soft", links / "hard", links / "folder" / target.filename()}) {
      EXPECT_THAT(outputs.Write(name, "").message(),
                  HasSubstr(target == input ? "the input" : "a model"))
          << name;
    }
  }
  EXPECT_FALSE(outputs.Check(store / ".last-version").ok());
}

TEST_F(Output, ALinkIsReplacedAndNotFollowedAndAPipeIsNeither) {
  fs::create_symlink(temp.Write("theirs", "theirs"), file);
  EXPECT_THAT(Write(file, "ours"), HasSubstr("--overwrite"));
  EXPECT_EQ(Write(file, "ours", /*overwrite=*/true), "");
  EXPECT_EQ(Must(ReadFile(temp / "theirs")), "theirs");
  ASSERT_EQ(mkfifo((temp / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(Write(temp / "pipe", "", /*overwrite=*/true), HasSubstr("not a file"));
}

TEST_F(Output, ResultsStayKnownInACopiedFolderWhateverTheirNames) {
  Must(CreateFolders(temp / "out"));
  cv::RNG random(1);
  std::vector<std::string> names(50, "a");
  for (std::string& name : names) {
    while (name.size() < 30) name += static_cast<char>(random.uniform(1, 256));
    std::ranges::replace(name, '/', '\t');
    EXPECT_EQ(Write(temp / "out" / name, name), "");
  }
  const fs::path copy = temp.Copy(temp / "out", "copy");
  for (const std::string& name : names) EXPECT_EQ(Write(copy / name, "new"), "");
}

TEST_F(Output, ALedgerMissesNothingThatFollowsAnotherRunsCompaction) {
  const auto add = [&](const std::string& name) {
    const LedgerEntry entry{name, "test"};
    EXPECT_TRUE(Ledger(temp / "").Add(entry, absl::OkStatus).ok());
  };
  Ledger reader(temp / "");
  for (int i = 0; i < 10; ++i) add("gone");
  EXPECT_EQ(reader.Find("gone").size(), 10);
  for (int i = 0; i < 100; ++i) add("gone");
  Ledger(temp / "").Find("gone");  // This run compacts the ledger.
  EXPECT_LT(fs::file_size(temp / kLedgerFile), 100);
  for (int i = 0; i < 20; ++i) add(absl::StrCat("new", i));
  EXPECT_EQ(reader.Find("new0").size(), 1);
}

TEST_F(Output, RunsShareALedgerThatStaysSmall) {
  ParallelFor(
      4,
      [&](int run) {
        for (int i = 0; i < 100; ++i)
          EXPECT_EQ(Write(temp / absl::StrCat(run), absl::StrCat(i)), "");
      },
      4);
  EXPECT_LT(std::ranges::count(Must(ReadFile(temp / kLedgerFile)), '\n'), 100);
}

TEST_F(Output, RenderedRoomsDoNotReplaceARecording) {
  const RoomSet set{.rooms = 1, .size = {32, 24}};
  Must(WriteRoomSet(set, temp / "set"));
  Must(WriteRoomSet(set, temp / "set"));
  const fs::path list = temp.Write("recording/pairs.csv", "mine");
  EXPECT_THAT(WriteRoomSet(set, temp / "recording").message(), HasSubstr("--overwrite"));
  EXPECT_THAT(ListFiles(temp / "recording").files, ElementsAre(list));
}

}  // namespace
}  // namespace fathom
