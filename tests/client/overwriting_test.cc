// What the commands do to files that are there already.
#include "tests/support/process.h"

namespace fathom {
namespace {

using Words = std::vector<std::string>;

class Overwriting : public testing::Test {
 protected:
  static Finished Fathom(Words arguments) {
    arguments.insert(arguments.begin(), "fathom");
    arguments.insert(arguments.end(), {"--models", Rooms("models")});
    return Execute(arguments);
  }

  Finished Estimate(const fs::path& input, Words flags = {}, const char* formats = "npy") const {
    flags.insert(flags.begin(), {"estimate", input, "--out", out, "--format", formats});
    return Fathom(flags);
  }

  Words Results() const {
    Words names;
    for (const fs::path& file : ListFiles(out).files) names.push_back(file.lexically_relative(out));
    return names;
  }

  static std::string Bytes(const fs::path& file) { return Must(ReadFile(file)); }

  const TempDir temp;
  const fs::path out = temp / "out";
  const fs::path photo = temp.Copy(RoomPhoto(), "in/a.jpg");
  const fs::path other_photo = Rooms("new/rgb/room00501_000.jpg");
};

TEST_F(Overwriting, ASensorsFileOfAnyFormatNeedsOverwriteAndIsNoResultToSkip) {
  for (const auto& [format, name] : {std::pair("npy", "a.npy"),
                                     {"png16", "a.png"},
                                     {"exr", "a.exr"},
                                     {"ply", "a.ply"},
                                     {"preview", "a.preview.png"}}) {
    const fs::path file = temp.Write(out / name, "measured");
    const Finished refused = Estimate(photo, {"--skip-existing"}, format);
    EXPECT_EQ(refused.code, 1);
    EXPECT_THAT(refused.err, AllOf(HasSubstr(name), HasSubstr("--overwrite")));
    EXPECT_EQ(Bytes(file), "measured");
    EXPECT_EQ(Estimate(photo, {"--overwrite"}, format).code, 0);
  }
  EXPECT_THAT(Estimate(photo, {"--skip-existing"}, "npy,png16,exr,ply,preview").out,
              HasSubstr("1 already there"));
}

TEST_F(Overwriting, AnInputIsNeverOverwritten) {
  const fs::path image = temp.Copy(RoomPhoto(), "out/a.png");
  EXPECT_THAT(Estimate(image, {"--overwrite"}, "png16").err, HasSubstr("overwrite the input"));
  EXPECT_THAT(Fathom({"stereo", image, "--out", image, "--overwrite"}).err,
              HasSubstr("overwrite the input"));
  EXPECT_TRUE(Bytes(image) == Bytes(RoomPhoto()));
}

TEST_F(Overwriting, AStereoPictureReplacesOnlyAnother) {
  const fs::path file = temp.Write("b.jpg", "a photograph");
  EXPECT_THAT(Fathom({"stereo", photo, "--out", file}).err, HasSubstr("--overwrite"));
  EXPECT_EQ(Bytes(file), "a photograph");
  EXPECT_EQ(Fathom({"stereo", photo, "--out", file, "--overwrite"}).code, 0);
  EXPECT_EQ(Fathom({"stereo", other_photo, "--out", file}).code, 0);
}

TEST_F(Overwriting, AReportSparesTheDataSetAndTheModel) {
  const fs::path truth = temp.Copy(Rooms("new/depth/room00500_000.png"), "truth.png");
  const fs::path list = temp.Write("in/pairs.csv", "image,depth\na.jpg,../truth.png\n");
  const auto report = [&](const fs::path& file, const char* flag) {
    return Fathom({"eval", temp / "in", "--report", file, flag});
  };
  for (const fs::path& file :
       {photo, truth, list, temp.Copy(Rooms("models/1"), "1") / "model.bin"}) {
    const std::string before = Bytes(file);
    EXPECT_THAT(report(file, "--overwrite").err, HasSubstr("would overwrite"));
    EXPECT_TRUE(Bytes(file) == before) << file;
  }
  const fs::path page = temp.Write("in/page.html", "mine");
  EXPECT_THAT(report(page, "--json").err, HasSubstr("--overwrite"));
  EXPECT_EQ(report(page, "--overwrite").code, 0);
  EXPECT_EQ(report(page, "--json").code, 0);
}

TEST_F(Overwriting, ARerunLeavesNothingThatShowsOtherDepth) {
  Estimate(photo, {"--uncertainty"}, "npy,exr");
  Estimate(photo, {}, "preview");
  EXPECT_THAT(Results(), ElementsAre("a.exr", "a.npy", "a.preview.png", "a.uncertainty.npy"));
  Estimate(photo);
  EXPECT_THAT(Results(), ElementsAre("a.exr", "a.npy", "a.preview.png"));

  temp.Write("out/a.exr", "retouched");
  temp.Write("out/a.uncertainty.npy", "theirs");
  temp.Write("in/a.jpg", Bytes(other_photo));
  const Finished run = Estimate(photo, {"--skip-existing"});
  EXPECT_THAT(run.out, HasSubstr("Estimated 1 image"));
  EXPECT_THAT(run.err, HasSubstr("a.uncertainty.npy does not belong"));
  EXPECT_THAT(Results(), ElementsAre("a.exr", "a.npy", "a.uncertainty.npy"));
  Estimate(photo, {"--overwrite"});
  EXPECT_THAT(Results(), ElementsAre("a.exr", "a.npy"));
}

TEST_F(Overwriting, InputsThatShareAStemKeepTheirOwnResultsAcrossRuns) {
  Estimate(photo);
  const std::string first = Bytes(out / "a.npy");
  const fs::path twin = temp.Copy(other_photo, "in/a.png");
  EXPECT_THAT(Estimate(twin, {"--skip-existing"}).err, HasSubstr("a.png.*"));
  EXPECT_THAT(Results(), ElementsAre("a.npy", "a.png.npy"));
  EXPECT_TRUE(Bytes(out / "a.npy") == first);

  EXPECT_EQ(Estimate(temp / "in").code, 0);
  EXPECT_THAT(Estimate(twin, {"--skip-existing"}).out, HasSubstr("1 already there"));
  EXPECT_THAT(Results(), ElementsAre("a.jpg.npy", "a.png.npy"));
  EXPECT_TRUE(Bytes(out / "a.jpg.npy") == first);
}

TEST_F(Overwriting, TheSameNameFromAnotherFolderIsRefusedUnlessItIsTheSameImage) {
  Estimate(photo);
  const fs::path namesake = temp.Copy(other_photo, "more/a.jpg");
  EXPECT_THAT(Estimate(namesake, {"--skip-existing"}).err,
              AllOf(HasSubstr("those of " + photo.string()), HasSubstr("--overwrite")));
  EXPECT_EQ(Estimate(temp.Copy(photo, "copy/a.jpg")).code, 0);
  EXPECT_EQ(Estimate(namesake, {"--overwrite"}).code, 0);
  EXPECT_THAT(Results(), ElementsAre("a.npy"));
}

TEST_F(Overwriting, AFileSizeLimitIsAnErrorThatChangesNothing) {
  Estimate(photo, {}, "preview");
  const std::string before = Bytes(out / "a.preview.png");
  const Finished run =
      Execute({"/bin/bash", "-c", R"(ulimit -f 900; exec "$@")", "-", Program("fathom"), "estimate",
               photo, "--out", out, "--models", Rooms("models"), "--method", "transfer", "--format",
               "preview,exr"});
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.err, HasSubstr("a.exr: File too large"));
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 2);  // With the ledger.
  EXPECT_TRUE(Bytes(out / "a.preview.png") == before);
}

}  // namespace
}  // namespace fathom
