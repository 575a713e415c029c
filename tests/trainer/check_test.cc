// `fathom-train --check`, as a user runs it.
#include <opencv2/imgcodecs.hpp>

#include "tests/support/process.h"

namespace fathom {
namespace {

class Checking : public testing::Test {
 protected:
  Checking() {
    temp.Write("data/rgb/a.png", Encoded(".png", cv::Mat3b(30, 40, {128, 128, 128})));
    cv::Mat1w depth(30, 40, 1500);
    depth.colRange(20, 30) = 4000;
    depth.colRange(30, 40) = 0;
    temp.Write("data/depth/a.png", Encoded(".png", depth));
  }

  Finished Check(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"fathom-train", temp / "data", "--check", "--out", temp / "out"});
    return Execute(flags);
  }

  const TempDir temp;
};

TEST_F(Checking, ShowsWhatItUnderstoodAndTrainsNothing) {
  const Finished run = Check({"--fov", "90"});
  EXPECT_EQ(run.code, 0) << run.err;
  for (const char* text : {"layout     two folders", "pairs      1\n", "millimetres", "1.5 to 4 m",
                           "75% of the pixels", "40x30, 90.0 degrees across, fx 20.0"})
    EXPECT_THAT(run.out, HasSubstr(text));
  EXPECT_THAT(ListFiles(temp / "out").files, ElementsAre(temp / "out/contact-sheet.png"));
  const cv::Mat3b sheet = cv::imread(temp / "out/contact-sheet.png");
  EXPECT_GT(sheet(150, 100)[2], sheet(150, 100)[0]);  // Near is red.
  EXPECT_GT(sheet(150, 250)[0], sheet(150, 250)[2]);
  EXPECT_EQ(sheet(150, 350), cv::Vec3b(128, 128, 128));
  EXPECT_THAT(Check({"--depth-scale", "500"}).out,
              AllOf(HasSubstr("3 to 8 m"), HasSubstr("Wrote")));
}

TEST_F(Checking, ReplacesNoFileOfTheUsersAndFailsWhereTrainingWould) {
  const fs::path own = temp.Write("out/contact-sheet.png", "mine");
  EXPECT_THAT(Check().err, HasSubstr("--overwrite"));
  EXPECT_EQ(Must(ReadFile(own)), "mine");
  EXPECT_EQ(Check({"--overwrite"}).code, 0);
  const Finished wrong_unit = Check({"--depth-scale", "1"});
  EXPECT_EQ(wrong_unit.code, 1);
  EXPECT_THAT(wrong_unit.err, HasSubstr("unlikely to be metres"));
  EXPECT_THAT(Execute({"fathom-train", temp / "data"}).err, HasSubstr("--out is required"));
}

}  // namespace
}  // namespace fathom
