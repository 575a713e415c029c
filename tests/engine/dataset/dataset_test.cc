#include <cmath>

#include <opencv2/imgcodecs.hpp>

#include "engine/dataset/depth_file.h"
#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "engine/io/formats/encode.h"
#include "engine/io/formats/exr.h"
#include "engine/io/formats/npy.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

// "image|depth|scene" for each pair, then each problem, without the folder.
std::vector<std::string> Listing(const TempDir& temp) {
  const Dataset dataset = Must(OpenDataset(temp.path()));
  std::vector<std::string> lines;
  lines.reserve(dataset.pairs.size());
  for (const PairFiles& pair : dataset.pairs) {
    lines.push_back(absl::StrCat(pair.image.lexically_relative(temp.path()).string(), "|",
                                 pair.depth.lexically_relative(temp.path()).string(), "|",
                                 pair.scene));
  }
  lines.insert(lines.end(), dataset.problems.begin(), dataset.problems.end());
  return lines;
}

std::string Npy(const cv::Mat1f& values) {
  return NpyHeader(values.size()) + std::string(values.ptr<char>(), values.total() * 4);
}

TEST(Dataset, ListsReadAlikeHoweverASpreadsheetSavedThem) {
  for (const char* text : {
           "image,depth,scene\nrgb/a b.jpg,d/a.png,hall\nrgb/c.jpg,d/c.png,\n",
           "\xEF\xBB\xBFImage;DEPTH;Scene\r\nrgb\\a "
           "b.jpg;d\\a.png;hall\r\n;;\r\nrgb\\c.jpg;d\\c.png",
           "Site survey, March\n\nscene\tnote\tdepth\timage\nhall\tx,y\td/a.png\trgb/a "
           "b.jpg\n\t\td/c.png\trgb/c.jpg\n\n",
           "\"image\", \"depth\", scene ,note\r\"rgb/a b.jpg\", d/a.png ,\"hall\",\"a "
           "\"\"b\"\",\rc\"\rrgb/c.jpg,d/c.png\r",
       }) {
    const TempDir temp;
    temp.Write("Pairs.CSV", text);
    EXPECT_THAT(Listing(temp), ElementsAre("rgb/a b.jpg|d/a.png|hall", "rgb/c.jpg|d/c.png|"))
        << text;
  }
}

TEST(Dataset, ABrokenListNamesItsFault) {
  const TempDir temp;
  temp.Write("pairs.csv", "image,depth\na.jpg,a.png\nb.jpg,\n");
  EXPECT_THAT(Listing(temp), ElementsAre("a.jpg|a.png|", HasSubstr("line 3 has no depth")));
  temp.Write("pairs.csv", "image,depth\n\"a.jpg,a.png\n");
  EXPECT_THAT(Outcome(OpenDataset(temp.path())), HasSubstr("line 2: a quote is never closed"));
  temp.Write("pairs.csv", "a.jpg,a.png\n");
  EXPECT_THAT(Outcome(OpenDataset(temp.path())),
              HasSubstr("no row names the columns image and depth"));
}

TEST(Dataset, FoldersAreMatchedByStemAndLeftoversNamed) {
  const TempDir temp;
  for (const char* name : {"RGB/a.JPG", "depth/a.png", "RGB/x/b.png", "depth/x/b.npy",
                           "RGB/lone.jpg", "depth/orphan.png", "RGB/two.jpg", "RGB/two.png",
                           "depth/two.png", "RGB/._a.JPG", "RGB/Thumbs.db", "depth/.DS_Store"}) {
    temp.Write(name, "");
  }
  EXPECT_THAT(Listing(temp),
              ElementsAre("RGB/a.JPG|depth/a.png|", "RGB/x/b.png|depth/x/b.npy|",
                          HasSubstr("lone.jpg: no depth map"), HasSubstr("orphan.png: no image"),
                          HasSubstr("more than one pair")));
  EXPECT_THAT(Outcome(OpenDataset(temp / "RGB")), HasSubstr("either pairs.csv, or"));
}

TEST(Dataset, LinkedFoldersAreFollowedOnce) {
  const TempDir temp;
  temp.Write("elsewhere/a.png", "");
  temp.Write("depth/more/a.png", "");
  Must(CreateFolders(temp / "rgb"));
  fs::create_directory_symlink(temp / "elsewhere", temp / "rgb/more");
  fs::create_directory_symlink(temp / "rgb", temp / "elsewhere/loop");
  EXPECT_THAT(Listing(temp), ElementsAre("rgb/more/a.png|depth/more/a.png|"));
}

TEST(DepthFile, EveryFormatGivesMetresWithZeroForNoMeasurement) {
  const TempDir temp;
  const cv::Mat1f expected({2, 3}, {1.5f, 0, 0, 0, 0, 60});
  const cv::Mat1w millimetres({2, 3}, {1500, 0, 65535, 0, 0, 60000});
  const cv::Mat1f metres({2, 3}, {1.5f, 1e10f, NAN, INFINITY, -1, 60});
  for (const std::string& file :
       {Encoded(".png", millimetres), Encoded(".tiff", millimetres), Encoded(".tiff", metres),
        Encoded(".pfm", metres), EncodeExr(metres), Npy(metres)}) {
    EXPECT_EQ(LargestDifference(Must(ReadDepth(temp.Write("d", file), {})), expected), 0)
        << file.substr(0, 4);
  }
  EXPECT_EQ(Must(ReadDepth(temp.Write("d", Encoded(".png", millimetres)), 5000))(0, 0), 0.3f);
}

TEST(DepthFile, WhatCannotBeDepthIsNamed) {
  const TempDir temp;
  const auto outcome = [&](const std::string& file) {
    return Outcome(ReadDepth(temp.Write("d.png", file), {}));
  };
  EXPECT_THAT(outcome(Encoded(".png", Noise({4, 4}, CV_8U, 1))),
              HasSubstr("d.png: an 8-bit picture"));
  EXPECT_THAT(outcome(Encoded(".png", Noise({4, 4}, CV_8UC3, 1))), HasSubstr("a colour picture"));
  EXPECT_THAT(outcome(Encoded(".png", cv::Mat1w::zeros(4, 4))),
              HasSubstr("no pixel has a measurement"));
  EXPECT_THAT(outcome(Npy(cv::Mat1f::ones(4, 4)).substr(0, 150)), HasSubstr("truncated"));
  EXPECT_THAT(outcome(Npy(cv::Mat1f(4, 4, 2500.0f))), HasSubstr("unlikely to be metres"));
  EXPECT_THAT(outcome(Npy(cv::Mat1f({1, 3}, {0.001f, 0.4f, 1}))),
              HasSubstr("unlikely to be metres"));
  const fs::path levels = temp.Write("e.png", Encoded(".png", cv::Mat1b(4, 4, 51)));
  EXPECT_THAT(Outcome(ReadDepth(levels, 1000)),
              AllOf(HasSubstr("8-bit"), HasSubstr("--depth-scale")));
  EXPECT_EQ(Must(ReadDepth(levels, 25.5))(0), 2);
  EXPECT_THAT(outcome("text"), HasSubstr("not a PNG"));
}

TEST(DepthFile, FollowsATurnedPhotoOrNamesTheAmbiguity) {
  const TempDir temp;
  const std::string jpeg = Encoded(".jpg", cv::Mat3b::zeros(20, 30));
  const cv::Mat1f stored({2, 3}, {1, 2, 3, 4, 5, 6});
  const cv::Mat1f upright({3, 2}, {4, 1, 5, 2, 6, 3});
  for (const cv::Mat1f& depth : {stored, upright}) {
    const PairFiles files{temp.Write("a.jpg", WithExif(jpeg, 6)), temp.Write("a.npy", Npy(depth))};
    EXPECT_EQ(LargestDifference(Must(ReadPair(files, {})).depth_m, upright), 0);
  }
  EXPECT_THAT(Outcome(ReadPair({temp.Write("a.jpg", WithExif(jpeg, 3)), temp / "a.npy"}, {})),
              HasSubstr("EXIF orientation 3"));
  EXPECT_THAT(Outcome(ReadPair({temp.Write("a.jpg", jpeg), temp / "a.npy"}, {})),
              HasSubstr("turned on its side"));
}

TEST(Scores, MatchValuesWorkedByHand) {
  const Scores scores =
      Must(Score(cv::Mat1f({1, 5}, {1, 3, 4, 9, 15}), cv::Mat1f({1, 5}, {1, 2, 4, 0, 8})));
  EXPECT_NEAR(scores.abs_rel, (0.5 + 0.875) / 4, 1e-9);
  EXPECT_NEAR(scores.rmse, std::sqrt(50.0 / 4), 1e-9);
  EXPECT_NEAR(scores.log10, std::log10(1.5 * 1.875) / 4, 1e-7);
  EXPECT_THAT((std::vector{scores.delta1, scores.delta2, scores.delta3}),
              ElementsAre(0.5, 0.75, 1));
  EXPECT_NEAR(scores.corr, 56.75 / std::sqrt(118.75 * 28.75), 1e-9);
  const Scores mean = Average(std::vector<Scores>{{.corr = 0.1}, {.corr = 0.9}, {.corr = 0.8}});
  EXPECT_NEAR(mean.corr, 0.6, 1e-9);
  EXPECT_EQ(mean.median_corr, 0.8);
}

TEST(Scores, UncertaintyMatchesValuesWorkedByHand) {
  const UncertaintyScores scores =
      ScoreUncertainty(cv::Mat1f({1, 5}, {1, 1.2f, 0.8f, 1.4f, 3}),
                       cv::Mat1f({1, 5}, {0.2f, 0.2f, 0.2f, 0.4f, 0.9f}), cv::Mat1f::ones(1, 5));
  EXPECT_DOUBLE_EQ(scores.coverage, 0.6);
  EXPECT_NEAR(scores.certain_abs_rel, 0.2, 1e-6);
}

TEST(Scores, TheEigenCropIsExact) {
  cv::Mat1f estimate(480, 640, 2.0f);
  estimate(cv::Range(45, 471), cv::Range(41, 601)) = 1;
  estimate(45, 41) = estimate(470, 600) = 2;
  const Scores scores = Must(Score(estimate, cv::Mat1f::ones(480, 640), /*eigen_crop=*/true));
  EXPECT_NEAR(scores.abs_rel, 2.0 / (426 * 560), 1e-12);
  EXPECT_EQ(scores.corr, 0);
}

}  // namespace
}  // namespace fathom
