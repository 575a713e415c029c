// The units and the lenses that data sets give, and lists with faults in them.
#include <sys/fsuid.h>
#include <unistd.h>

#include "engine/dataset/depth_file.h"
#include "engine/dataset/pair.h"
#include "engine/dataset/units.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

class Units : public testing::Test {
 protected:
  void WritePair(const std::string& image, const std::string& depth, int value) const {
    temp.Write(image, Encoded(".jpg", cv::Mat3b::zeros(30, 40)));
    temp.Write(depth, Encoded(".png", cv::Mat1w(30, 40, value)));
  }

  Pair First(const std::string& name, std::optional<double> units = {}) const {
    return Must(ReadPair(Must(OpenDataset(temp / name)).pairs.at(0), units));
  }

  const TempDir temp;
};

TEST_F(Units, ReplicaGivesThemInAFileAboveItsScenes) {
  WritePair("set/room0/results/frame000000.jpg", "set/room0/results/depth000000.png", 13107);
  temp.Write("set/room0/traj.txt", "");
  EXPECT_FLOAT_EQ(First("set").depth_m(0), 2);
  temp.Write("set/cam_params.json",
             R"({"camera": {"fx": 20, "fy": 20, "cx": 19.5, "cy": 14.5, "scale": 4369}})");
  for (const char* name : {"set", "set/room0", "set/room0/results/"}) {
    EXPECT_FLOAT_EQ(First(name).depth_m(0), 3);
    EXPECT_NEAR(First(name).frame.image.camera.fov_degrees(), 90, 1e-4);
  }
  EXPECT_FLOAT_EQ(First("set", 1000).depth_m(0), 13.107f);
  EXPECT_THAT(Must(OpenDataset(temp / "set")).notes, ElementsAre(HasSubstr("4369 units a metre")));
  for (const char* damaged :
       {"{", R"({"camera": {"scale": "x"}})", R"({"camera": {"scale": 0}})"}) {
    temp.Write("set/cam_params.json", damaged);
    EXPECT_THAT(Outcome(OpenDataset(temp / "set")), HasSubstr("cam_params.json: "));
  }
}

TEST_F(Units, EachPublishedConventionGivesMetres) {
  WritePair("kitti/image/a_sync_image_05_image_02.png",
            "kitti/groundtruth_depth/a_sync_groundtruth_depth_05_image_02.png", 512);
  temp.Write("kitti/intrinsics/a_sync_image_05_image_02.txt", "20 0 20 0 20 15 0 0 1\n");
  WritePair("listed/image_02/5.png", "listed/proj_depth/groundtruth/image_02/5.png", 512);
  temp.Write("listed/pairs.csv",
             "image,depth\nimage_02/5.png,proj_depth/groundtruth/image_02/5.png");
  WritePair("virtual/frames/rgb/Camera_0/rgb_0.jpg", "virtual/frames/depth/Camera_0/depth_0.png",
            200);
  WritePair("stanford/rgb/a_domain_rgb.png", "stanford/depth/a_domain_depth.png", 1024);
  WritePair("bop/rgb/000007.png", "bop/depth/000007.png", 20000);
  temp.Write("bop/scene_camera.json", R"({"7": {"depth_scale": 0.1}})");
  WritePair("ngp/images/0.png", "ngp/images/0.depth.png", 8000);
  temp.Write("ngp/transforms.json", R"({"integer_depth_scale": 0.00025})");
  WritePair("plain/rgb/0.png", "plain/depth/0.png", 2000);
  temp.Write("plain/transforms.json", R"({"frames": []})");
  for (const char* name : {"kitti", "listed", "virtual", "stanford", "bop", "ngp", "plain"})
    EXPECT_FLOAT_EQ(First(name).depth_m(0), 2) << name;
  EXPECT_NEAR(First("kitti").frame.image.camera.fov_degrees(), 90, 1e-4);
}

TEST_F(Units, SunRgbdIsRotatedBackOrElseRefused) {
  const std::string sample = "sun/xtion/sun3ddata/hall/hall_1/0000061-000002010950/";
  WritePair(sample + "image/0000061-000002010950.jpg", sample + "depth/0000060-000001969000.png",
            std::rotl<uint16_t>(9001, 3));
  temp.Write(sample + "intrinsics.txt", "20 0 20\n0 20 15\n0 0 1\n");
  temp.Write(sample + "scene.txt", "hall");
  EXPECT_FLOAT_EQ(First("sun").depth_m(0), 9.001f);
  EXPECT_NEAR(First("sun").frame.image.camera.fov_degrees(), 90, 1e-4);

  const cv::Mat1w millimetres = Noise({40, 30}, CV_16U, 1, 500, 8000);
  const fs::path copy = temp.Write("copy.png", Encoded(".png", millimetres * 8));
  EXPECT_THAT(Outcome(ReadDepth(copy, {})), HasSubstr("--depth-scale 8000"));
  EXPECT_FLOAT_EQ(Must(ReadDepth(copy, 8000))(0), millimetres(0) / 1000.0f);
  for (const int step : {1, 16, 40}) {
    const cv::Mat1w coarse = cv::Mat1w(millimetres / step) * step;
    EXPECT_TRUE(ReadDepth(temp.Write("coarse.png", Encoded(".png", coarse)), {}).ok()) << step;
  }
}

TEST_F(Units, OneScaleMayNotOverruleOnlySomePairs) {
  const PairFiles tum{.depth = "tum.png", .units_per_metre = 5000};
  const PairFiles plain{.depth = "plain.png"};
  EXPECT_TRUE(CheckDepthScale(std::array{tum, tum}, 256).ok());
  EXPECT_TRUE(CheckDepthScale(std::array{tum, plain}, 5000).ok());
  EXPECT_TRUE(CheckDepthScale(std::array{tum, plain}, {}).ok());
  EXPECT_THAT(CheckDepthScale(std::array{tum, plain}, 256).ToString(),
              HasSubstr("tum.png, whose data set has 5000"));
}

TEST_F(Units, TheLargestHalfFloatIsNoMeasurement) {
  const fs::path file =
      temp.Write("d.pfm", Encoded(".pfm", cv::Mat1f({1, 4}, {65504, 90, 99, 2e4})));
  EXPECT_EQ(LargestDifference(Must(ReadDepth(file, {})), cv::Mat1f({1, 4}, {0, 90, 99, 0})), 0);
  EXPECT_EQ(Must(ReadDepth(file, 1000))(0), 0);
}

TEST_F(Units, AListGivesEachPairItsLens) {
  for (const char* name : {"a", "b", "c", "d"})
    WritePair(absl::StrCat(name, ".jpg"), "z.png", 2000);
  temp.Write("pairs.csv",
             "image;depth;fx;fy;cx;cy\na.jpg;z.png;20,0;20;19,5;14,5\nb.jpg;z.png\n"
             "c.jpg;z.png;40;40;39.5;29.5\nd.jpg;z.png;0,001\ne.jpg;z.png;wide\nf.jpg;z.png;;5\n");
  const Dataset dataset = Must(OpenDataset(temp.path()));
  const Pair pair = Must(ReadPair(dataset.pairs.at(0), {}));
  EXPECT_NEAR(pair.frame.image.camera.fov_degrees(), 90, 1e-4);
  EXPECT_FLOAT_EQ(pair.frame.image.camera.focal_length, 20 / std::sqrt(1200.0));
  EXPECT_TRUE(CameraOf(dataset.pairs.at(1)).empty());
  EXPECT_THAT(Outcome(ReadPair(dataset.pairs.at(2), {})), HasSubstr("for another resolution"));
  EXPECT_THAT(Outcome(ReadPair(dataset.pairs.at(3), {})), HasSubstr("field of view from fx"));
  EXPECT_THAT(dataset.problems, ElementsAre(HasSubstr("line 6 has 'wide' for fx"),
                                            HasSubstr("line 7 needs a positive fx")));
}

using Faults = Units;

TEST_F(Faults, ARepeatedPairIsKeptOnce) {
  WritePair("a.jpg", "a.png", 2000);
  fs::create_symlink("a.jpg", temp / "link.jpg");
  temp.Write("pairs.csv", "image,depth\na.jpg,a.png\n./a.jpg,a.png\nlink.jpg,a.png\na.jpg,b.png\n");
  const Dataset dataset = Must(OpenDataset(temp.path()));
  EXPECT_EQ(dataset.pairs.size(), 1);
  EXPECT_EQ(dataset.repeats.size(), 2);
  EXPECT_THAT(dataset.problems, ElementsAre(HasSubstr("the second time with")));
}

// FAILED_PRECONDITION would stop a training.
TEST_F(Faults, ARowThatNamesNoFileSpoilsOnlyItsPair) {
  WritePair("a.jpg", "d/a.png", 2000);
  fs::create_symlink("loop", temp / "loop");
  temp.Write("pairs.csv", "image,depth\nd,d/a.png\nloop,d/a.png\na.jpg/x,d/a.png\na.jpg,d\n");
  const Dataset dataset = Must(OpenDataset(temp.path()));
  EXPECT_EQ(dataset.pairs.size(), 4);
  for (const PairFiles& files : dataset.pairs) {
    EXPECT_THAT(Outcome(ReadPair(files, {})),
                AllOf(HasSubstr(temp.path()), Not(HasSubstr("FAILED_PRECONDITION"))));
  }
}

TEST_F(Faults, AnUnreadableFolderIsNamedAndTheRestAreRead) {
  WritePair("locked/rgb/1.jpg", "locked/depth/1.png", 2000);
  WritePair("open/rgb/1.jpg", "open/depth/1.png", 2000);
  fs::create_symlink("loop", temp / "loop");
  fs::permissions(temp.path(), fs::perms::all);
  fs::permissions(temp / "locked", fs::perms::none);
  constexpr uid_t kNobody = 65534;
  setfsuid(kNobody);  // The superuser can read any folder. For other users this does nothing.
  const absl::StatusOr<Dataset> dataset = OpenDataset(temp.path());
  setfsuid(geteuid());
  fs::permissions(temp / "locked", fs::perms::owner_all);
  EXPECT_EQ(Must(dataset).pairs.size(), 1);
  EXPECT_THAT(Must(dataset).problems, ElementsAre(HasSubstr("locked: Permission denied")));
}

TEST_F(Faults, AListOfOnlyAHeaderSaysSo) {
  temp.Write("pairs.csv", "image,depth\n");
  EXPECT_THAT(Outcome(OpenDataset(temp.path())), HasSubstr("pairs.csv has a header and no rows"));
}

}  // namespace
}  // namespace fathom
