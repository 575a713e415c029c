// Each recorder's layout gives the pairs that rgb/ and depth/ in millimetres would.
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <nlohmann/json.hpp>

#include "engine/base/bytes.h"
#include "engine/dataset/depth_file.h"
#include "engine/io/formats/exr.h"
#include "tests/engine/dataset/known_pairs.h"

namespace fathom {
namespace {

using Recordings = KnownPairs;

TEST_F(Recordings, TwoFoldersAreTheReferenceAndMayBeStampedInAnyUnit) {
  for (int i = 0; i < kCount; ++i) {
    temp.Write(absl::StrCat("plain/rgb/", 9 + i, ".png"), Png(Colour(i)));
    temp.Write(absl::StrCat("plain/depth/", 9 + i, ".png"), Png(Millimetres(i)));
    temp.Write(absl::StrCat("ns/rgb/1700000000", 3 * i + 10, "4000000.png"), Png(Colour(i)));
    temp.Write(absl::StrCat("ns/depth/1700000000", 3 * i + 10, "0000000.png"), Png(Millimetres(i)));
    temp.Write(absl::StrCat("s/rgb_1700000000.", i, "04.png"), Png(Colour(i)));
    temp.Write(absl::StrCat("s/depth_1700000000.", i, ".png"), Png(Millimetres(i)));
  }
  for (const char* name : {"plain", "ns", "s"}) ExpectKnownPairs(name, std::nullopt);
}

TEST_F(Recordings, Record3dHasItsMatrixByColumnsOrOneForEachFrame) {
  for (int i = 0; i < kCount; ++i) {
    temp.Write(absl::StrCat("rgb/", i, ".jpg"), Png(Colour(i)));
    temp.Write(absl::StrCat("depth/", i, ".exr"), EncodeExr(Metres(i)));
  }
  const std::string start = R"({"w": 64, "h": 48, "K": [50, 0, 0, 0, 51, 0, 30, 22, 1])";
  temp.Write("metadata.json", "\xef\xbb\xbf" + start + "}\r\n");
  ExpectKnownPairs("");
  temp.Write("metadata.json",
             start + R"(, "perFrameIntrinsicCoeffs": [[40, 40, 30, 22], [60, 61, 31, 23]]})");
  ExpectLens(Read("")[1], {60, 61, 31, 23});
  temp.Write("metadata.json", R"({"w": 64, "h": 48, "K": [50]})");
  EXPECT_THAT(Outcome(OpenDataset(temp.path())), HasSubstr("metadata.json: "));
}

TEST_F(Recordings, ArkitScenesDropsLowConfidenceAndTurnsTheSkyUp) {
  const fs::path video = "raw/Validation/41";
  for (int i = 0; i < kCount; ++i) {
    const std::string name = absl::StrCat("41_305.", i, "17.png");
    temp.Write(video / "lowres_wide" / name, Png(Colour(i)));
    temp.Write(video / "lowres_depth" / name, Png(cv::max(Millimetres(i), 100)));
    temp.Write(video / "confidence" / name, Png(cv::Mat1b(cv::min(Millimetres(i), 1 + i % 2))));
    temp.Write(video / absl::StrCat("lowres_wide_intrinsics/41_305.", i, "18.pincam"),
               "64 48 50 51 30 22");
  }
  temp.Write("raw/Training/42/lowres_wide/42_1.000.png", "");
  ExpectKnownPairs("raw");
  temp.Write("raw/metadata.csv",
             "video_id,visit_id,sky_direction,fold\n4,1,Down,x\n41,NA,Left,Validation\n");
  const Pair turned = Read("raw")[0];
  cv::Mat expected;
  cv::rotate(Colour(0), expected, cv::ROTATE_90_CLOCKWISE);
  EXPECT_EQ(LargestDifference(turned.frame.image.pixels, expected), 0);
  EXPECT_FLOAT_EQ(turned.depth_m(0, 0), Metres(0)(47, 0));
  ExpectLens(turned, {51, 50, 25, 30});
}

TEST_F(Recordings, RealSenseIsPairedByTimeAndPrefersTrueValuesToItsColouredMaps) {
  for (int i = 0; i < kCount; ++i) {
    const std::string colour = absl::StrFormat("_Color_%.14f", 970.25 + 33 * i);
    const std::string depth = absl::StrFormat("_Depth_%.14f", 966.5 + 33 * i);
    for (const std::string start : {"raw/a", "csv/png/a", "png/color/a"}) {
      temp.Write(start + colour + ".png", Png(Colour(i)));
      temp.Write(absl::StrFormat("%s_Color_metadata_%d.5.txt", start, i), "Stream: Color\n");
    }
    for (const std::string start : {"raw/a", "csv/png/a"})
      temp.Write(start + depth + ".png", Png(Colour(9)));
    const cv::Mat1w values = Millimetres(i);
    temp.Write("raw/a" + depth + ".raw", BytesOf(values[0], values.total()));
    temp.Write("png/depth/a" + depth + ".png", Png(values));
    const cv::Mat1f metres = Metres(i);
    std::string rows;
    for (int y = 0; y < metres.rows; ++y)
      rows += absl::StrJoin(std::span(metres[y], metres.cols), ",") + "\r\n";
    temp.Write("csv/values/b" + depth + ".csv", rows);
  }
  temp.Write("raw/a_Color_2000.00.png", "");  // Its depth was dropped.
  for (const char* name : {"raw", "csv", "png"}) ExpectKnownPairs(name, std::nullopt);
  EXPECT_EQ(Read("").size(), 3 * kCount);
  const PairFiles first = Must(OpenDataset(temp / "raw")).pairs[0];
  fs::resize_file(first.depth, 100);
  EXPECT_THAT(Outcome(ReadPair(first, {})), HasSubstr(".raw: its 100 bytes are not 64x48"));
}

TEST_F(Recordings, KittiFindsItsImagesAndCameraInTheRawData) {
  const std::string drive = "2011_09_26_drive_0002_sync/";
  for (int i = 0; i < kCount; ++i) {
    const std::string name = absl::StrFormat("%010d.png", 5 + i);
    temp.Write(fs::path("raw/2011_09_26") / drive / "image_02/data" / name, Png(Colour(i)));
    temp.Write(fs::path("annotated/val") / drive / "proj_depth/groundtruth/image_02" / name,
               Png(Millimetres(i) * 0.256));
  }
  temp.Write("raw/2011_09_26/" + drive + "image_02/data/0000000000.png", "");
  temp.Write("raw/2011_09_26/calib_cam_to_cam.txt",
             "calib_time: 09-Jan-2012 13:57:47\nP_rect_00: 9 0 9 0 0 9 9 0 0 0 1 0\n"
             "P_rect_02: 5.0e+01 0 30 44 0 51 22 0.2 0 0 1 0.003\n");
  for (const char* name : {"", "annotated/val"}) ExpectKnownPairs(name, kLens, 1.0 / 500);
  fs::remove_all(temp / "raw");
  EXPECT_THAT(Outcome(OpenDataset(temp.path())), HasSubstr("in KITTI's raw data"));
}

TEST_F(Recordings, NyuOfBtsIsScoredOnlyOnItsTestPart) {
  const auto write = [&](const std::string& scene, int i) {
    temp.Write(absl::StrFormat("%s/rgb_%05d.jpg", scene, i), Png(Colour(i)));
    temp.Write(absl::StrFormat("%s/sync_depth_%05d.png", scene, i), Png(Millimetres(i)));
  };
  for (int i = 0; i < kCount; ++i) write("official_splits/test/den", i);
  write("official_splits/train/den", 7);
  write("sync/den_0001a", 8);
  ExpectKnownPairs("", std::nullopt);
  EXPECT_EQ(Read("", {Split::kTrain}).size(), 2);
  temp.Write("nyudepthv2_test_files_with_gt.txt",
             "den/rgb_00000.jpg den/sync_depth_00000.png 50.5\r\n");
  ExpectKnownPairs("", Intrinsics{50.5, 50.5, 31.5, 23.5});
}

TEST_F(Recordings, NerfstudioGivesFilesCamerasMasksAndSplits) {
  nlohmann::json top = {{"fl_x", 100}, {"fl_y", 102}, {"cx", 61},
                        {"cy", 45},    {"w", 128},    {"h", 96}};
  for (int i = 0; i < kCount; ++i) {
    temp.Write(absl::StrCat("images/", i, ".png"), Png(Colour(i)));
    temp.Write(absl::StrCat("z/", 7 - i, ".png"), Png(cv::max(Millimetres(i), 100)));
    temp.Write(absl::StrCat("masks/", i, ".png"), Png(Millimetres(i) > 0));
    top["frames"].push_back({{"file_path", absl::StrCat("./images/", i, ".png")},
                             {"depth_file_path", absl::StrCat("z\\", 7 - i, ".png")},
                             {"mask_path", absl::StrCat("masks/", i, ".png")}});
  }
  temp.Write("transforms.json", top.dump());
  for (const char* name : {"", "transforms.json"}) ExpectKnownPairs(name);

  top.update({{"train_filenames", {"images/0.png"}}, {"val_filenames", {"images/2.png"}}});
  top["frames"][2].update({{"camera_model", "OPENCV_FISHEYE"}, {"k4", 0.01}, {"fl_x", 90}});
  temp.Write("transforms.json", top.dump());
  EXPECT_THAT(Read("", {Split::kTrain}), testing::SizeIs(1));
  const Pair scored = Read("").at(0);
  ExpectLens(scored, {45, 51, 30, 22});
  EXPECT_EQ(scored.frame.image.camera.distortion, Distortion(LensModel::kFisheye, {0, 0, 0, 0.01}));
  top["frames"][2]["camera_model"] = "EQUIRECTANGULAR";
  temp.Write("transforms.json", top.dump());
  EXPECT_THAT(Outcome(OpenDataset(temp.path())), HasSubstr("camera_model is EQUIRECTANGULAR"));
}

TEST_F(Recordings, AFormatThatIsNotReadSaysHowToConvertIt) {
  EXPECT_THAT(Outcome(OpenDataset(temp.Write("a/scan.r3d", ""))), HasSubstr("EXR + JPG"));
  temp.Write("b/bag_0.db3", "");
  EXPECT_THAT(Outcome(OpenDataset(temp / "b")), HasSubstr("ros2 bag convert"));
}

}  // namespace
}  // namespace fathom
