// Stray Scanner's recordings, whose frames fathom-video decodes for the other programs.
#include <absl/strings/str_format.h>

#include "engine/base/environment.h"
#include "engine/dataset/pair.h"
#include "tests/support/process.h"

namespace fathom {
namespace {

class StrayScanner : public testing::Test {
 protected:
  static constexpr int kFrames = 60;

  // The brightness of each frame tells its number. The video has B-frames and several key frames.
  StrayScanner() {
    for (int i = 0; i < kFrames; ++i) {
      const std::string name = absl::StrFormat("%06d.png", i);
      temp.Write("frames/" + name, Encoded(".png", cv::Mat3b(48, 64, cv::Vec3b::all(4 * i + 8))));
      temp.Write("scan/depth/" + name, Encoded(".png", cv::Mat1w(3, 4, 1000 + i)));
      temp.Write("scan/confidence/" + name, Encoded(".png", cv::Mat1b({1, 4}, {0, 1, 2, 2})));
    }
    temp.Write("scan/camera_matrix.csv", "50.0, 0.0, 30.0\r\n0.0, 51.0, 22.0\r\n0.0, 0.0, 1.0");
    MustExecute({"/usr/bin/env", "ffmpeg", "-i", temp / "frames/%06d.png", "-c:v", "libx264", "-qp",
                 "4", "-g", "20", "-sc_threshold", "0", "-pix_fmt", "yuv420p",
                 temp / "scan/rgb.mp4"});
  }

  const TempDir temp;
  const Setting path{"PATH", Program("fathom-video").parent_path().string() + ":" +
                                 Environment("PATH").value_or("")};
};

TEST_F(StrayScanner, FrameNHasDepthNInAnyOrderAndLowConfidenceIsNoMeasurement) {
  for (const bool cache : {false, true}) {
    const Dataset dataset = Must(OpenDataset(temp / "scan", {.cache_frames = cache}));
    ASSERT_EQ(dataset.pairs.size(), kFrames);
    for (const int i : {0, 1, 7, 59, 19, 20, 21, 45, 7, 0}) {
      const Pair pair = Must(ReadPair(dataset.pairs[i], {}));
      EXPECT_NEAR(cv::mean(pair.frame.image.pixels)[1], 4 * i + 8, 1.9) << i;
      EXPECT_EQ(dataset.pairs[i].inter_frame, i % 20 != 0) << i;
      EXPECT_EQ(pair.depth_m(0, 0), 0);
      EXPECT_FLOAT_EQ(pair.depth_m(0, 1), 1 + i / 1000.0f);
      EXPECT_NEAR(pair.frame.image.camera.intrinsics().fy, 51, 1e-3);
    }
  }
}

TEST_F(StrayScanner, OdometryGivesEachFramesLensAndTurnsAPortraitRecordingUpright) {
  // The pose turns the camera's x axis to the world's -y, so the sky is on the image's left.
  temp.Write("scan/odometry.csv",
             "timestamp, frame, x, y, z, qx, qy, qz, qw, fx, fy, cx, cy\n"
             "5.25, 000000, 0, 0, 0, 0.7071, -0.7071, 0, 0, 60, 61, 30, 22\n");
  const Pair pair = Must(ReadPair(Must(OpenDataset(temp / "scan")).pairs[0], {}));
  EXPECT_EQ(pair.frame.image.size(), cv::Size(48, 64));
  EXPECT_EQ(cv::countNonZero(pair.depth_m.row(0)), 0);
  EXPECT_NEAR(pair.frame.image.camera.intrinsics().fx, 61, 1e-3);
  EXPECT_NEAR(pair.frame.image.camera.intrinsics().cx, 25, 1e-3);
}

TEST_F(StrayScanner, AMissingProgramOrADamagedVideoIsNamed) {
  temp.Write("scan/camera_matrix.csv",
             "\xef\xbb\xbf"
             "50,5;0;30\n\n0;51;22\n0;0;1\n;;\n");
  EXPECT_THAT(MustExecute({"fathom-train", temp / "scan", "--check", "--out", temp / "out"}).out,
              AllOf(HasSubstr("Stray Scanner"), HasSubstr("pairs      60"), HasSubstr("fx 50.5")));
  temp.Write("scan/rgb.mp4", "text");
  EXPECT_THAT(Outcome(OpenDataset(temp / "scan")), HasSubstr("rgb.mp4: not a video"));
  const Setting nowhere("PATH", temp.path());
  EXPECT_THAT(Outcome(OpenDataset(temp / "scan")), HasSubstr("needs the program fathom-video"));
}

}  // namespace
}  // namespace fathom
