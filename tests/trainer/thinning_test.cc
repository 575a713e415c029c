#include "trainer/ingest/thinning.h"

#include <opencv2/imgproc.hpp>

#include "tests/support/support.h"
#include "trainer/ingest/read_datasets.h"

namespace fathom {
namespace {

// A camera that slides along a wall. `position` gives each frame's place, in pixels.
Dataset Sliding(int frames, const std::function<int(int)>& position) {
  cv::Mat wall;
  cv::resize(Noise({1000, 6}, CV_8UC3, 1, 30), wall, {8000, 48});
  Dataset dataset;
  for (int i = 0; i < frames; ++i) {
    dataset.pairs.push_back(
        {.image = "video",
         .record = i,
         .read_image =
             [=] { return Encoded(".bmp", wall.colRange(position(i), position(i) + 64)); },
         .read_depth = [] { return cv::Mat(6, 8, CV_32F, 2.0); }});
  }
  return dataset;
}

TEST(Thinning, KeepsEachNewViewOnceAndFewOfACameraThatRests) {
  // The camera goes 300 pixels, comes back, and then rests.
  Dataset dataset = Sliding(900, [](int i) { return std::max(300 - std::abs(i - 300), 0); });
  const Thinned thinned = ThinRuns(dataset, {}, {});
  EXPECT_EQ(thinned.frames, 900);
  ASSERT_EQ(thinned.kept, dataset.pairs.size());
  const auto kept_from = [&](int first) {
    return std::ranges::count_if(dataset.pairs, [&](const PairFiles& pair) {
      return pair.record >= first && pair.record < first + 300;
    });
  };
  EXPECT_GT(kept_from(0), 50);
  EXPECT_LT(kept_from(0), 200);
  EXPECT_LE(kept_from(300), 12);
  EXPECT_EQ(kept_from(600), 10);
}

TEST(Thinning, ReadsNoMoreOfARunThatIsTenTimesAsLong) {
  for (const int frames : {2000, 20'000}) {
    const std::vector<FrameRun> runs = FindRuns(Sliding(frames, [](int i) { return i / 3; }), {});
    ASSERT_EQ(runs.size(), 1);
    EXPECT_EQ(runs[0].candidates.size(), kMaxRunFrames);
    EXPECT_GT(runs[0].candidates.back(), 0.99 * frames);
  }
}

TEST(Thinning, ReadsOnlyTheKeyFramesOfALongVideo) {
  for (const auto& [frames, candidates] : {std::pair(3000, kMaxRunFrames), {9000, 300}}) {
    Dataset video = Sliding(frames, [](int i) { return i / 3; });
    for (int i = 0; i < frames; ++i) video.pairs[i].inter_frame = i % 30 != 0;
    EXPECT_EQ(FindRuns(video, {}).at(0).candidates.size(), candidates);
  }
}

TEST(Thinning, LeavesShortRunsAndUnrelatedPhotographs) {
  EXPECT_THAT(FindRuns(Sliding(kMinRunFrames - 1, [](int /*frame*/) { return 0; }), {}), IsEmpty());
  EXPECT_THAT(FindRuns(Sliding(2000, [](int i) { return i * 997 % 7900; }), {}), IsEmpty());
}

TEST(Thinning, TheTrainerSaysHowManyItKeptOrKeepsAll) {
  const TempDir temp;
  for (int i = 0; i < kMinRunFrames; ++i) {
    temp.Write(absl::StrCat("rgb/", i, ".bmp"), Encoded(".bmp", Noise({32, 24}, CV_8UC3, 1)));
    temp.Write(absl::StrCat("depth/", i, ".png"), Encoded(".png", cv::Mat1w(3, 4, 2000)));
  }
  std::string said;
  IngestOptions options{.datasets = {temp.path()},
                        .warn = [&](std::string_view text) { said += text; }};
  ModelParameters thinned;
  EXPECT_EQ(Must(ReadDatasets(options, {}, thinned)).pairs.size(), 30);
  EXPECT_THAT(said, HasSubstr("kept 30 of 300 consecutive frames; --all-frames"));
  options.all_frames = true;
  ModelParameters whole;
  EXPECT_EQ(Must(ReadDatasets(options, {}, whole)).pairs.size(), kMinRunFrames);
}

}  // namespace
}  // namespace fathom
