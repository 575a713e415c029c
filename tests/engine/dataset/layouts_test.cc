// Data sets as recorders write them, and as they are distributed. The MATLAB files are small
// samples, built from the published descriptions.
#include <matio.h>
#include <opencv2/imgproc.hpp>

#include "engine/dataset/alignment.h"
#include "engine/dataset/depth_file.h"
#include "engine/dataset/pair.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

// MATLAB's arrays have their first index running fastest.
matvar_t* Array(const char* name, const std::vector<cv::Mat>& planes, std::vector<size_t> further) {
  cv::Mat values;
  for (const cv::Mat& plane : planes) values.push_back(cv::Mat(plane.t()));
  further.insert(further.begin(),
                 {static_cast<size_t>(planes[0].rows), static_cast<size_t>(planes[0].cols)});
  const std::map<int, std::pair<matio_classes, matio_types>> types = {
      {CV_8U, {MAT_C_UINT8, MAT_T_UINT8}},
      {CV_32F, {MAT_C_SINGLE, MAT_T_SINGLE}},
      {CV_64F, {MAT_C_DOUBLE, MAT_T_DOUBLE}}};
  const auto [kind, type] = types.at(values.depth());
  return Mat_VarCreate(name, kind, type, further.size(), further.data(), values.data, 0);
}

matvar_t* Cells(const char* name, const std::vector<std::u16string>& texts) {
  matvar_t* cells = Mat_VarCreate(name, MAT_C_CELL, MAT_T_CELL, 2,
                                  std::array<size_t, 2>{texts.size(), 1}.data(), nullptr, 0);
  for (int i = 0; i < texts.size(); ++i) {
    Mat_VarSetCell(
        cells, i,
        Mat_VarCreate(nullptr, MAT_C_CHAR, MAT_T_UINT16, 2,
                      std::array<size_t, 2>{1, texts[i].size()}.data(), texts[i].data(), 0));
  }
  return cells;
}

class Layouts : public testing::Test {
 protected:
  void Touch(std::initializer_list<const char*> names) const {
    for (const char* name : names) temp.Write(name, "");
  }

  void WriteMat(const std::string& name, mat_ft version,
                std::initializer_list<matvar_t*> variables) const {
    mat_t* file = Mat_CreateVer(temp.Write(name, "").c_str(), nullptr, version);
    for (matvar_t* variable : variables) {
      EXPECT_EQ(Mat_VarWrite(file, variable, MAT_COMPRESSION_ZLIB), 0);
      Mat_VarFree(variable);
    }
    Mat_Close(file);
  }

  // "image|depth|scene" for each pair, then each problem.
  std::vector<std::string> Listed(const std::string& name, Split split = Split::kTrain) const {
    const Dataset dataset = Must(OpenDataset(temp / name, split));
    std::vector<std::string> lines(dataset.pairs.size());
    std::ranges::transform(dataset.pairs, lines.begin(), [](const PairFiles& pair) {
      return absl::StrCat(fs::path(pair.Name()).filename().string(), "|",
                          pair.depth.filename().string(), "|", pair.scene);
    });
    lines.insert(lines.end(), dataset.problems.begin(), dataset.problems.end());
    return lines;
  }

  const TempDir temp;
};

TEST_F(Layouts, RecordersNamesArePaired) {
  Touch({"a/Color/0001.jpg", "a/depths/0001.png", "b/images/rgb_07.png", "b/depth/depth_07.exr",
         "b/masks/07.png", "c/frame-000001.color.jpg", "c/frame-000001.depth.png",
         "c/frame-000001.pose.txt", "c/Thumbs.db", "c/._frame-000001.color.jpg", "d/frame12.jpg",
         "d/depth12.png", "d/кухня 1.JPG", "d/кухня 1_depth.npy", "d/hall.jpg"});
  EXPECT_THAT(Listed("a"), ElementsAre("0001.jpg|0001.png|"));
  EXPECT_THAT(Listed("b"), ElementsAre("rgb_07.png|depth_07.exr|"));
  EXPECT_THAT(Listed("c"), ElementsAre("frame-000001.color.jpg|frame-000001.depth.png|"));
  EXPECT_THAT(Listed("d"), ElementsAre("frame12.jpg|depth12.png|", "кухня 1.JPG|кухня 1_depth.npy|",
                                       HasSubstr("hall.jpg: no depth map")));
  EXPECT_THAT(Listed(""),
              AllOf(testing::SizeIs(6), testing::Contains("rgb_07.png|depth_07.exr|b/")));
}

TEST_F(Layouts, ADividedSetIsNeverTrainedOnItsTestPart) {
  Touch({"a/nyu2_train/rgb/1.jpg", "a/nyu2_train/depth/1.png", "a/Valid/rgb/2.jpg",
         "a/Valid/depth/2.png", "a/cover_rgb.jpg", "a/cover_depth.png", "b/images/train/1.jpg",
         "b/depth/train/1.png", "b/images/val/2.jpg", "b/depth/val/2.png", "b/images/test/3.jpg",
         "b/depth/test/3.png"});
  for (const char* name : {"a", "b"}) {
    EXPECT_THAT(Listed(name, Split::kTrain), ElementsAre("1.jpg|1.png|"));
    EXPECT_THAT(Listed(name, Split::kValidation), ElementsAre("2.jpg|2.png|"));
  }
  EXPECT_THAT(Listed("a", Split::kTest), ElementsAre("2.jpg|2.png|"));
  EXPECT_THAT(Listed("b", Split::kTest), ElementsAre("3.jpg|3.png|"));
}

TEST_F(Layouts, StrayFilesSpoilNoPairAndAStrangeFolderIsNamed) {
  Touch({"a/rgb/5.jpg", "a/depth/5.png", "a/depth/5_color.png", "a/nyu_depth_v2_labeled.mat",
         "b/rgb/1.jpg", "b/z/1.png"});
  temp.Write("a/rgb.txt", "5.jpg\n");
  temp.Write("a/depth.txt", "5.png\n");
  EXPECT_THAT(Listed(""), ElementsAre("5.jpg|5.png|", HasSubstr("5_color.png: no image")));
  EXPECT_THAT(Must(OpenDataset(temp.path())).notes,
              testing::Contains(HasSubstr("b/rgb: passed over")));
}

TEST_F(Layouts, TumIsPairedByNearestTimeAndHasItsOwnUnit) {
  temp.Write("rgb.txt",
             "# colour\r\n1305031229.100 rgb/a.png\r\n1305031229.115 rgb/b.png\r\n1305031229.2 "
             "rgb/c.png\r\n1305031229.3 rgb/d.png\r\n");
  temp.Write("depth.txt",
             "1305031229.31 depth/z.png\n1305031229.104 depth/x.png\n1305031229.23 depth/y.png\n");
  EXPECT_THAT(Listed(""), ElementsAre("a.png|x.png|", "d.png|z.png|"));
  temp.Write("rgb/a.png", Encoded(".png", cv::Mat3b::zeros(3, 4)));
  temp.Write("depth/x.png", Encoded(".png", cv::Mat1w(3, 4, 10'000)));
  const PairFiles first = Must(OpenDataset(temp.path())).pairs[0];
  EXPECT_EQ(Must(ReadPair(first, {})).depth_m(0), 2);
  EXPECT_EQ(Must(ReadPair(first, 1000)).depth_m(0), 10);
  temp.Write("depth.txt", "1 a.png\nwords\n");
  EXPECT_THAT(Outcome(OpenDataset(temp.path())),
              HasSubstr("depth.txt: line 2 is not a time stamp"));
}

TEST_F(Layouts, Make3dGivesDepthAndNotRangeWhicheverWayItsGridLies) {
  const cv::Mat1d ahead = Noise({305, 55}, CV_64F, 1, 3, 70);
  std::vector<cv::Mat> grid = {ahead.clone(), ahead.clone(), ahead.clone(), ahead * 1.1};
  for (int y = 0; y < 55; ++y) grid[0].row(y) *= (27 - y) / 62.0;
  for (int x = 0; x < 305; ++x) grid[1].col(x) *= (x - 152) / 450.0;
  WriteMat("Train400Depth/depth_sph_corr-10.21op-p-1.mat", MAT_FT_MAT5,
           {Array("Position3DGrid", grid, {4})});
  for (cv::Mat& plane : grid) cv::rotate(plane.clone(), plane, cv::ROTATE_90_CLOCKWISE);
  WriteMat("Gridlaserdata/depth_sph_corr-b.mat", MAT_FT_MAT5, {Array("Position3DGrid", grid, {4})});
  WriteMat("flat/depth-c.mat", MAT_FT_MAT5, {Array("depthMap", {ahead}, {})});
  for (const char* name :
       {"Train400Img/img-10.21op-p-1.jpg", "Test134/img-b.jpg", "flat/img-c.jpg"}) {
    temp.Write(name, Encoded(".jpg", cv::Mat3b::zeros(40, 30)));
  }
  EXPECT_THAT(Listed("", Split::kTrain),
              ElementsAre("img-10.21op-p-1.jpg|depth_sph_corr-10.21op-p-1.mat|"));
  EXPECT_THAT(Listed("", Split::kTest), ElementsAre("img-b.jpg|depth_sph_corr-b.mat|"));
  for (const char* name : {"Train400Img", "Test134", "flat"}) {
    EXPECT_EQ(
        LargestDifference(Must(ReadPair(Must(OpenDataset(temp / name)).pairs.at(0), {})).depth_m,
                          cv::Mat1f(ahead)),
        0)
        << name;
  }
  const fs::path cut = temp / "Gridlaserdata/depth_sph_corr-b.mat";
  fs::resize_file(cut, fs::file_size(cut) / 2);
  EXPECT_THAT(Outcome(ReadDepth(cut, {})), HasSubstr("depth_sph_corr-b.mat: damaged or truncated"));
  fs::remove_all(temp / "Gridlaserdata");
  EXPECT_THAT(Outcome(OpenDataset(temp.path(), Split::kTest)), HasSubstr("needs Gridlaserdata"));
}

TEST_F(Layouts, NyuIsDividedByItsSplitFile) {
  std::vector<cv::Mat> colours(9);
  std::vector<cv::Mat> depths(3);
  for (int i = 0; i < 9; ++i) colours[i] = Noise({32, 24}, CV_8U, i);
  for (int i = 0; i < 3; ++i) depths[i] = Noise({32, 24}, CV_32F, i, 1, 9);
  const std::string name = "nyu_depth_v2_labeled.mat";
  WriteMat(name, MAT_FT_MAT73,
           {Array("images", colours, {3, 3}), Array("depths", depths, {3}),
            Cells("scenes", {u"kitchen_1", u"office_2", u"den_3"})});
  EXPECT_THAT(Outcome(OpenDataset(temp / name)), HasSubstr("needs splits.mat"));
  WriteMat("splits.mat", MAT_FT_MAT5,
           {Array("trainNdxs", {cv::Mat1d({2, 1}, {1, 3})}, {}),
            Array("testNdxs", {cv::Mat1d({2, 1}, {2, 4})}, {})});
  EXPECT_THAT(Listed(name),
              ElementsAre(name + "#1|" + name + "|kitchen_1", name + "#3|" + name + "|den_3"));

  const std::vector<PairFiles> test = Must(OpenDataset(temp.path(), Split::kTest)).pairs;
  const Pair pair = Must(ReadPair(test[0], {}));
  cv::Mat bgr;
  cv::merge(std::vector{colours[5], colours[4], colours[3]}, bgr);
  EXPECT_EQ(LargestDifference(pair.frame.image.pixels, bgr), 0);
  EXPECT_EQ(LargestDifference(pair.depth_m, depths[1]), 0);
  EXPECT_THAT(Outcome(ReadPair(test[1], {})), HasSubstr(name + "#4: damaged"));
}

TEST_F(Layouts, DepthThatDoesNotLineUpIsReported) {
  const Dataset rooms = Must(OpenDataset(Rooms("new")));
  const auto report = [&](const cv::Matx23f& move) {
    Dataset moved = rooms;
    for (PairFiles& pair : moved.pairs) {
      cv::Mat1f depth;
      cv::warpAffine(Must(ReadDepth(pair.depth, {})), depth, move, {640, 480}, cv::INTER_NEAREST);
      pair.depth = temp.Write(pair.depth.filename(), Encoded(".pfm", depth));
    }
    return std::string(CheckAlignment(moved, {}).message());
  };
  EXPECT_EQ(report({1, 0, 2, 0, 1, 0}), "");
  EXPECT_THAT(report({-1, 0, 639, 0, 1, 0}), HasSubstr("mirrored left to right"));
  EXPECT_THAT(report({-1, 0, 639, 0, -1, 479}), HasSubstr("turned by 180 degrees"));
  EXPECT_THAT(report({1, 0, -16, 0, 1, 0}),
              AllOf(HasSubstr("not registered"), HasSubstr("right by 2.5%")));
  EXPECT_THAT(report({1.1f, 0, -32, 0, 1.1f, -24}), HasSubstr("scaled by 0.90"));
}

}  // namespace
}  // namespace fathom
