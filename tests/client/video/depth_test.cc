// `fathom estimate` on videos and on sequences of images.
#include <opencv2/imgproc.hpp>

#include "engine/dataset/depth_file.h"
#include "tests/client/video/clips.h"

namespace fathom {
namespace {

class VideoDepth : public Video {
 protected:
  // Films a still room with a noisy camera.
  void Film(const std::string& output) const {
    Ffmpeg("-loop 1 -r 10 -i " + RoomPhoto().string() +
           " -vf scale=320:240,noise=alls=12:allf=t -frames:v 12 " + output);
  }

  cv::Mat1f DepthAt(const std::string& file) const { return Must(ReadDepth(temp / file, {})); }

  double Flicker(const std::string& first, const std::string& second) const {
    return cv::mean(cv::abs(DepthAt(first) / DepthAt(second) - 1))[0];
  }
};

TEST_F(VideoDepth, EachFrameHasItsFilesAndTheFirstFramesEvidence) {
  Film("@in.mp4");
  const std::vector<json> lines =
      MustExecute(Estimate("@in.mp4 --out @out --json --format npy,grey8 --point 160,200,7"))
          .JsonLines();
  ASSERT_EQ(lines.size(), 12);
  EXPECT_EQ(lines[11]["seconds"], 1.1);
  EXPECT_EQ(lines[11]["evidence"]["carried"], true);
  EXPECT_EQ(lines[11]["files"]["grey8"], (temp / "out/in/000011.grey8.png").string());
  EXPECT_NEAR(DepthAt("out/in/000003.npy")(200, 160), 7, 1);
  EXPECT_THAT(Must(ReadFile(temp / "out/in/frames.csv")), HasSubstr("\n11,1.100000,0,"));

  const std::string again = "@in.mp4 --out @out --format npy --skip-existing";
  EXPECT_THAT(MustExecute(Estimate(again + " --point 160,200,7")).out,
              HasSubstr("1 already there"));
  EXPECT_THAT(MustExecute(Estimate(again)).out, HasSubstr("Estimated 12"));
  MustExecute(Estimate("@in.mp4 --out @out --format npy --end 0.5"));
  EXPECT_EQ(ListFiles(temp / "out").files.size(), 6);
}

TEST_F(VideoDepth, ASequenceIsSteadyInTheOrderOfItsNumbersAndGoesOnPastABadFrame) {
  Film("@in/%d.png");
  temp.Write("in/3.png", "text");
  EXPECT_EQ(Execute(Estimate("@in --out @apart --format npy")).code, 1);
  const Finished run = Execute(Estimate("@in --out @steady --format npy --sequence --json"));
  EXPECT_THAT(run.err, AllOf(HasSubstr("3.png"), HasSubstr("1 of the inputs failed")));
  ASSERT_EQ(run.JsonLines().size(), 11);
  EXPECT_EQ(run.JsonLines().back()["image"], (temp / "in/12.png").string());
  EXPECT_LT(Flicker("steady/11.npy", "steady/12.npy"),
            0.5 * Flicker("apart/11.npy", "apart/12.npy"));
}

TEST_F(VideoDepth, AGreyVideoShowsInverseDepth) {
  Film("@frames/%d.png");
  Ffmpeg("-r 10 -i @frames/%d.png -c:v ffv1 @in.mkv");
  MustExecute(Estimate("@in.mkv --out @out --format grey-video,npy"));
  MustExecute(Estimate("@frames --sequence --frame-rate 10 --out @out --format grey-video"));
  for (const std::string film : {"@out/in.grey.mp4", "@out/frames.grey.mp4"}) {
    EXPECT_EQ(Times(film), Times("@in.mkv"));
    cv::Mat1b grey;
    cv::extractChannel(FirstFrame(film), grey, 1);
    cv::Mat1f correlation;
    cv::matchTemplate(cv::Mat1f(grey), cv::Mat1f(1 / DepthAt("out/in/000000.npy")), correlation,
                      cv::TM_CCOEFF_NORMED);
    EXPECT_GT(correlation(0), 0.99) << film;
  }
}

TEST_F(VideoDepth, AVideoHasOnlyItsOwnHintsAndResults) {
  Film("@x/a.mp4");
  temp.Copy(temp / "x/a.mp4", "x/b.mp4");
  temp.Copy(temp / "x/a.mp4", "y/a.mp4");
  MustExecute(Estimate("@x/a.mp4 --out @plain --format npy"));
  temp.Write("hints/a/000002.tif", Encoded(".tif", cv::Mat1f(3 * DepthAt("plain/a/000002.npy"))));
  const Finished run = Execute(Estimate("@x --hint @hints --out @out --format npy,grey-video"));
  EXPECT_THAT(run.err,
              AllOf(HasSubstr("b.mp4: there are no maps"), HasSubstr("1 of the inputs failed")));
  EXPECT_NEAR(cv::mean(DepthAt("out/a/000002.npy") / DepthAt("out/a/000001.npy"))[0], 3, 0.3);
  for (const std::string format : {"npy", "grey-video"})
    EXPECT_THAT(Execute(Estimate("@y --out @out --format " + format)).err,
                HasSubstr("would take the place"));
}

TEST_F(VideoDepth, VideosAmongPhotographsAreTakenOnRequest) {
  Film("@in/clip.mp4");
  temp.Copy(RoomPhoto(), "in/photo.jpg");
  EXPECT_THAT(MustExecute(Estimate("@in --out @out --format npy")).err, HasSubstr("--videos"));
  EXPECT_FALSE(fs::exists(temp / "out/clip"));
  EXPECT_EQ(MustExecute(Estimate("@in --out @out --format npy --videos --json")).JsonLines().size(),
            13);
}

}  // namespace
}  // namespace fathom
