#include <absl/strings/str_replace.h>

#include "engine/base/parallel.h"
#include "engine/estimator.h"
#include "engine/model/format.h"
#include "engine/model/store.h"
#include "tests/support/editable_model.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

class ModelFiles : public testing::Test {
 protected:
  // What reading says once `file` has been through `change`.
  std::string After(const std::string& file, const std::function<void(std::string&)>& change) {
    const std::string original = Must(ReadFile(folder / file));
    std::string changed = original;
    change(changed);
    Must(WriteFile(folder / file, changed));
    std::string outcome = Outcome(ReadModel(folder));
    Must(WriteFile(folder / file, original));
    return outcome;
  }

  const TempDir temp;
  const fs::path folder = temp.Copy(Rooms("models/1"), "1");
  EditableModel model{Must(ReadModel(folder))};
};

TEST_F(ModelFiles, ComeBackByteForByte) {
  const fs::path copy = VersionFolder(temp / "store", Must(Publish(model, temp / "store")));
  EXPECT_TRUE(Must(ReadFile(copy / "model.bin")) == Must(ReadFile(folder / "model.bin")));
  EXPECT_EQ(Must(ReadFile(copy / "manifest.json")), Must(ReadFile(folder / "manifest.json")));
}

TEST_F(ModelFiles, HalfPrecisionIsSmallerAndNearlyTheSame) {
  const uintmax_t single = fs::file_size(folder / "model.bin");
  Must(WriteModel(model, folder, Precision::kHalf));
  EXPECT_LT(fs::file_size(folder / "model.bin"), single - 1'000'000);
  EXPECT_TRUE(
      Must(ReadModel(folder)).parameters->stack.regression.isApprox(model->stack.regression, 1e-3));
}

TEST_F(ModelFiles, ViewsThatStayInTheFileOutliveItsNameButNeverGiveWrongDepth) {
  const Model paged = Must(ReadModel(folder, /*max_held_bytes=*/0));
  EXPECT_THAT(paged.parameters->views.held, IsEmpty());
  const std::string photo = Must(ReadFile(Rooms("revisit/rgb/room00000_000.jpg")));
  const Estimate expected = Must(EstimateDepth(model, photo));
  EXPECT_GT(expected.registered_views, 0);
  const fs::path copy = VersionFolder(temp / "store", Must(Publish(paged, temp / "store")));
  EXPECT_TRUE(Must(ReadFile(copy / "model.bin")) == Must(ReadFile(folder / "model.bin")));
  fs::create_hard_link(folder / "model.bin", temp / "link");
  fs::remove_all(folder);
  EXPECT_EQ(LargestDifference(Must(EstimateDepth(paged, photo)).depth_m, expected.depth_m), 0);

  const uintmax_t bytes = fs::file_size(temp / "link");
  for (const uintmax_t size : {uintmax_t{0}, bytes}) {
    fs::resize_file(temp / "link", size);
    EXPECT_THAT(Outcome(EstimateDepth(paged, photo)), HasSubstr("changed or lost"));
  }
}

TEST_F(ModelFiles, AnyChangedByteIsNoticed) {
  cv::RNG random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const auto flip = [&](std::string& bytes) {
      bytes[random(trial % 2 ? 80 : bytes.size())] ^= 1 + random(255);
    };
    EXPECT_THAT(After("model.bin", flip), HasSubstr("DATA_LOSS"));
  }
  EXPECT_THAT(After("manifest.json",
                    [](std::string& text) {
                      absl::StrReplaceAll({{"\"pairs\": 6", "\"pairs\": 7"}}, &text);
                    }),
              HasSubstr("does not match its checksum"));
}

TEST_F(ModelFiles, AHalfCopiedVersionIsRefused) {
  for (const std::string file : {"model.bin", "manifest.json"}) {
    EXPECT_THAT(After(file, [](std::string& bytes) { bytes.resize(bytes.size() / 2); }),
                AllOf(HasSubstr("DATA_LOSS"), HasSubstr(file)));
  }
  fs::remove(folder / "model.bin");
  EXPECT_THAT(Outcome(ReadModel(folder)), HasSubstr("model.bin: No such file"));
}

TEST_F(ModelFiles, AModelThatWasReadInAnOlderFormatIsWrittenAsTheNewest) {
  model.manifest = R"({"pairs": 60, "format_version": 1})";
  Must(WriteModel(model, folder));
  EXPECT_THAT(Must(ReadModel(folder)).manifest, testing::StartsWith(R"({"format_version":2,)"));
}

TEST_F(ModelFiles, ANewerFormatAsksForAnUpgrade) {
  EXPECT_THAT(After("manifest.json", [](std::string& text) { text = R"({"format_version": 99})"; }),
              AllOf(HasSubstr("FAILED_PRECONDITION"), HasSubstr("upgrade")));
}

TEST_F(ModelFiles, AnIndexOutOfRangeIsRefusedDespiteAValidChecksum) {
  model->index.members[3] = 1'000'000;
  Must(WriteModel(model, folder));
  EXPECT_THAT(Outcome(ReadModel(folder)), HasSubstr("inconsistent clusters"));
}

TEST_F(ModelFiles, TooFewEntriesAreRefusedDespiteAValidChecksum) {
  model->index.entries.pop_back();
  Must(WriteModel(model, folder));
  EXPECT_THAT(Outcome(ReadModel(folder)), HasSubstr("inconsistent pairs"));
}

TEST_F(ModelFiles, AnEntryWithoutNeighboursIsRefusedDespiteAValidChecksum) {
  model->index.entries.back().parameters.k = -1;
  Must(WriteModel(model, folder));
  EXPECT_THAT(Outcome(ReadModel(folder)), HasSubstr("inconsistent entries"));
}

TEST_F(ModelFiles, ABadViewIsRefusedEvenIfItWouldStayInTheFile) {
  model->views.held.back().keypoint_count = -1;
  Must(WriteModel(model, folder));
  for (const uint64_t max_held_bytes : {uint64_t{0}, kMaxHeldViewBytes})
    EXPECT_THAT(Outcome(ReadModel(folder, max_held_bytes)), HasSubstr("inconsistent views"));
}

TEST_F(ModelFiles, NumbersAreNeverReused) {
  EXPECT_EQ(Must(Publish(model, temp.path())), 2);
  fs::remove_all(temp / "2");
  fs::remove_all(temp / "1");
  EXPECT_EQ(Must(Publish(model, temp.path())), 3);
}

TEST_F(ModelFiles, PublishersAtOnceGetDifferentNumbers) {
  ParallelFor(4, [&](int) { Must(Publish(model, temp.path())); }, 4);
  EXPECT_THAT(Must(ListVersions(temp.path())), ElementsAre(5, 4, 3, 2, 1));
  for (int version = 2; version <= 5; ++version)
    EXPECT_TRUE(LoadVersion(temp.path(), version).ok());
}

TEST_F(ModelFiles, LeftoversAndStrangersAreNotVersions) {
  for (const char* name :
       {".fathom-work-7/model.bin", ".staging/model.bin", "007/x", "3.old/x", "10/x"})
    temp.Write(name, "x");
  EXPECT_THAT(Must(ListVersions(temp.path())), ElementsAre(10, 1));
  EXPECT_TRUE(LoadVersion(temp.path(), Must(Publish(model, temp.path()))).ok());
  EXPECT_FALSE(fs::exists(temp / ".fathom-work-7"));
  EXPECT_EQ(Must(ReadFile(temp / ".staging/model.bin")), "x");
}

}  // namespace
}  // namespace fathom
