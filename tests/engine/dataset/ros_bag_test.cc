#include <opencv2/imgproc.hpp>

#include "tests/engine/dataset/known_pairs.h"
#include "tests/engine/io/bag_files.h"

namespace fathom {
namespace {

class RosBags : public KnownPairs {
 protected:
  static double Seconds(int i) { return 1.7e9 + i / 30.0; }
  static RosMessage At(int i, const std::string& frame_id = "colour") {
    return {Seconds(i), frame_id};
  }

  // Adds the topics of a RealSense, whose depth comes both aligned and as it was measured.
  static void AddFrame(int i, BagWriter& bag) {
    cv::Mat rgb;
    cv::cvtColor(Colour(i), rgb, cv::COLOR_BGR2RGB);
    bag.Add("/cam/aligned_depth_to_color/image_raw", "Image",
            RosMessage(Seconds(i) + 0.004, "colour").Image("16UC1", Millimetres(i)));
    bag.Add("/cam/color/image_raw", "Image", At(i).Image("rgb8", rgb));
    bag.Add("/cam/color/camera_info", "CameraInfo", At(i).CameraInfo(kSize, kLens));
    bag.Add("/cam/depth/image_rect_raw", "Image", At(i, "ir").Image("16UC1", Millimetres(9)));
    bag.Add("/cam/depth/camera_info", "CameraInfo",
            At(i, "ir").CameraInfo(kSize, {30, 30, 32, 24}));
    bag.Add("/cam/infra1/image_rect_raw", "Image",
            At(i, "ir").Image("mono8", Noise(kSize, CV_8U, 1)));
    bag.Add("/cam/imu", "Imu", "other");
  }

  static BagWriter Recorded(const std::string& compression) {
    BagWriter bag(compression);
    for (int i = 0; i < kCount; ++i) AddFrame(i, bag);
    return bag;
  }

  // Writes compressed colour, with the depth messages that `depth` makes.
  fs::path WithDepth(const std::string& type, const std::function<std::string(int)>& depth) const {
    BagWriter bag;
    for (int i = 0; i < kCount; ++i) {
      bag.Add("/rgb/compressed", "CompressedImage",
              At(i).Compressed("rgb8; png compressed bgr8", Png(Colour(i))));
      bag.Add("/depth", type, depth(i));
    }
    return temp.Write("depth.mcap", bag.File());
  }
};

TEST_F(RosBags, EveryKindOfChunkGivesColourAlignedDepthAndTheCamera) {
  for (const std::string compression : {"", "unchunked", "zstd", "lz4"})
    ExpectKnownPairs(temp.Write("a" + compression + ".mcap", Recorded(compression).File()));
  EXPECT_EQ(Must(OpenDataset(temp.path())).pairs.back().scene, "azstd");
}

TEST_F(RosBags, TheFilesOfASplitBagAreOneRecording) {
  for (int i = 0; i < kCount; ++i) {
    BagWriter bag;
    AddFrame(i, bag);
    temp.Write(absl::StrCat("bag_", 9 + i, ".mcap"), bag.File());
  }
  temp.Write("metadata.yaml", "");
  ExpectKnownPairs("");
}

TEST_F(RosBags, EveryEncodingOfDepthGivesMetres) {
  ExpectKnownPairs(WithDepth("Image", [](int i) { return At(i).Image("32FC1", Metres(i)); }), {});
  const auto big_endian = [](int i) {
    cv::Mat1w values = Millimetres(i);
    for (uint16_t& value : values) value = std::rotl(value, 8);
    return At(i).Image("mono16", values, /*big_endian=*/true);
  };
  ExpectKnownPairs(WithDepth("Image", big_endian), {});
  const std::string header = LittleEndian(0, 10100.0f, -1009.0f);
  for (const bool rvl : {false, true}) {
    const auto compressed = [&](int i, const std::string& encoding, const cv::Mat1w& values) {
      return At(i).Compressed(encoding + "; compressedDepth" + (rvl ? " rvl" : ""),
                              header + (rvl ? EncodeRvl(values) : Png(values)));
    };
    ExpectKnownPairs(
        WithDepth("CompressedImage", [&](int i) { return compressed(i, "16UC1", Millimetres(i)); }),
        {});
    const auto quantised = [&](int i) {
      cv::Mat1w inverse = cv::Mat1f(10100 / cv::max(Metres(i), 0.2) - 1009);
      return compressed(i, "32FC1", inverse.setTo(0, Metres(i) == 0));
    };
    ExpectKnownPairs(WithDepth("CompressedImage", quantised), {}, 0.002);
  }
}

TEST_F(RosBags, AnImageWithoutPixelsIsRefused) {
  const fs::path file = WithDepth("CompressedImage", [](int i) {
    return At(i).Compressed("16UC1; compressedDepth rvl", std::string(24, '\0'));
  });
  EXPECT_THAT(Outcome(ReadPair(Must(OpenDataset(file)).pairs[0], {})),
              HasSubstr("#1: it has no pixels"));
}

TEST_F(RosBags, SeveralTopicsAreListedAndOneMayBeNamed) {
  BagWriter bag = Recorded("");
  bag.Add("/cam/color/image_raw/compressed", "CompressedImage",
          At(0).Compressed("png", Png(Colour(8))));
  bag.Add("/side/image_rect_color", "Image", At(1, "side").Image("bgr8", Colour(7)));
  bag.Add("/side/camera_info", "CameraInfo",
          At(1, "side").CameraInfo(kSize, {40, 40, 30, 22}, 0.1));
  const fs::path file = temp.Write("a.mcap", bag.File());
  EXPECT_THAT(
      Outcome(OpenDataset(file)),
      testing::EndsWith("--image-topic with one of: /cam/color/image_raw, /side/image_rect_color"));
  const std::vector<Pair> side =
      Read(file, {.topics = {"side/image_rect_color", "/cam/depth/image_rect_raw"}});
  ASSERT_EQ(side.size(), 1);
  EXPECT_LT(LargestDifference(side[0].depth_m, Metres(9)), 1e-5);
  ExpectLens(side[0], {36, 36, 30, 22});
  EXPECT_TRUE(side[0].frame.image.camera.distortion.none());
  EXPECT_THAT(
      Outcome(OpenDataset(file, {.topics = {"/cam/color/image_raw", "/none"}})),
      HasSubstr("--depth-topic is /none, and the bag's topics of that kind are: /cam/aligned"));
}

TEST_F(RosBags, DamageIsNamedAndTheRestIsUsed) {
  std::string file = Recorded("lz4").File();
  const Dataset cut = Must(OpenDataset(temp.Write("a.mcap", file.substr(0, file.size() * 3 / 4))));
  EXPECT_EQ(cut.pairs.size(), kCount - 1);
  EXPECT_THAT(cut.problems, ElementsAre(HasSubstr("a.mcap: truncated")));
  file[file.size() / 2] ^= 1;
  EXPECT_THAT(Must(OpenDataset(temp.Write("a.mcap", file))).problems,
              ElementsAre(HasSubstr("damaged chunks: 1")));
  EXPECT_THAT(Outcome(OpenDataset(temp.Write("a.mcap", "text"))), HasSubstr("not an MCAP file"));
  EXPECT_THAT(Outcome(OpenDataset(temp.Write("a.mcap", Recorded("xz").File()))), HasSubstr("'xz'"));
  EXPECT_THAT(Outcome(OpenDataset(temp.Write("a.mcap", BagWriter().File()))),
              HasSubstr("its depth is: none"));
}

}  // namespace
}  // namespace fathom
