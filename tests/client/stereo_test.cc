// `fathom stereo` on photographs and folders.
#include <opencv2/imgcodecs.hpp>

#include "engine/io/formats/picture_file.h"
#include "engine/io/image/original.h"
#include "tests/support/process.h"

namespace fathom {
namespace {

class StereoPhotographs : public testing::Test {
 protected:
  static Finished Stereo(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"fathom", "stereo", "--models", Rooms("models")});
    return Execute(arguments);
  }

  std::vector<std::string> Results() const {
    std::vector<std::string> names;
    for (const fs::path& file : ListFiles(out).files) names.push_back(file.lexically_relative(out));
    return names;
  }

  const TempDir temp;
  const fs::path out = temp / "out";
};

TEST_F(StereoPhotographs, AFolderIsMirroredWithSuffixesAndCanBeTakenUpAgain) {
  for (const char* name : {"in/a.JPG", "in/a.jpeg", "in/sub/b.jpg", "in/old_LR.jpg"})
    temp.Copy(RoomPhoto(), name);
  temp.Write("in/c.png", Encoded(".png", Noise({64, 48}, CV_8UC3, 1)));
  temp.Write("in/bad.jpg", "text");
  const Finished run = Stereo({temp / "in", "--out", out});
  EXPECT_THAT(run.err, AllOf(HasSubstr("bad.jpg"), HasSubstr("1 of the inputs failed")));
  EXPECT_THAT(Results(), ElementsAre("a.JPG_LRF_Full_SBS.jpg", "a.jpeg_LRF_Full_SBS.jpg",
                                     "c_LRF_Full_SBS.png", "sub/b_LRF_Full_SBS.jpg"));
  temp.Write("in/c.png", Encoded(".png", Noise({80, 48}, CV_8UC3, 1)));
  EXPECT_THAT(Stereo({temp / "in", "--out", out, "--skip-existing"}).out,
              HasSubstr("Converted 1 file; 3 already there"));
  EXPECT_EQ(Stereo({temp / "in/c.png", "--layout", "half-tb"}).code, 0);
  EXPECT_EQ(cv::imread(temp / "in/c_TB.png").size(), cv::Size(80, 48));
}

TEST_F(StereoPhotographs, OwnGreyMapsAndMetresGiveTheSameParallax) {
  const fs::path photo = temp.Copy(RoomPhoto(), "in/a.jpg");
  const auto pair = [&](const std::string& format) {
    const fs::path maps = temp / format;
    MustExecute({"fathom", "estimate", photo, "--out", maps, "--format", format, "--models",
                 Rooms("models")});
    EXPECT_EQ(Stereo({photo, "--out", temp / "pair.png", "--depth", maps}).code, 0) << format;
    return cv::imread(temp / "pair.png");
  };
  const cv::Mat metres = pair("npy,preview,grey8");
  EXPECT_GT(cv::PSNR(pair("png16"), metres), 50);
  EXPECT_GT(cv::PSNR(pair("grey8"), pair("grey16")), 45);
  // A grey map spans the whole range, and metres leave out its extremes.
  EXPECT_GT(cv::PSNR(pair("grey16"), metres),
            cv::PSNR(cv::repeat(cv::imread(photo), 1, 2), metres) + 3);
  EXPECT_THAT(Stereo({photo, "--out", temp / "pair.png", "--depth", photo}).err,
              HasSubstr("a colour picture"));
}

TEST_F(StereoPhotographs, HdrStaysHdrWithItsDateUnlessItIsToneMapped) {
  // PQ's reference white is code 594.
  const cv::Mat white(48, 64, CV_16UC3, cv::Scalar::all(594));
  const PictureTags tags{{.primaries = 9, .transfer = kTransferPq, .bits = 10},
                         {.taken = "2021:06:15 10:30:00"}};
  const fs::path photo = temp.Write("a.heif", Must(EncodePicture(".avif", white, tags)));
  const auto read = [&](const std::string& name, Original& original) {
    return Must(DecodeWithOriginal(Must(ReadFile(out / name)), {}, 10, original));
  };
  Original original;
  EXPECT_EQ(Stereo({photo, "--out", out}).code, 0);
  EXPECT_EQ(read("a_LRF_Full_SBS.avif", original).exif.taken, tags.exif.taken);
  EXPECT_EQ(original.colour.transfer, kTransferPq);
  EXPECT_LE(LargestDifference(original.pixels, cv::repeat(white, 1, 2)), 1);
  EXPECT_EQ(Stereo({photo, "--out", out, "--sdr"}).code, 0);
  const Image sdr = read("a_LRF_Full_SBS.jpg", original);
  EXPECT_EQ(sdr.exif.taken, tags.exif.taken);
  EXPECT_GE(sdr.pixels(9, 9)[1], 250);
}

}  // namespace
}  // namespace fathom
