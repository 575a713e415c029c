// `fathom stereo` on what phones and discs hold: HDR, tags, flags, many channels, and long films.
#include <csignal>

#include "tests/client/video/clips.h"

namespace fathom {
namespace {

TEST_F(Video, HdrKeepsItsCodesAndTagsOrIsToneMapped) {
  // This code is middle grey, at 26 cd/m2, in both curves. 8 bits could not hold it.
  constexpr int kGrey = 397;
  for (const std::string transfer : {"arib-std-b67", "smpte2084"}) {
    SCOPED_TRACE(transfer);
    Ffmpeg(absl::StrCat("-f lavfi -i color=s=96x64:r=10:d=0.3 -vf format=yuv420p10le,geq=", kGrey,
                        ":514:510,setparams=color_trc=", transfer,
                        ":color_primaries=bt2020:colorspace=bt2020nc -c:v libx265 -x265-params "
                        "lossless=1:max-cll=900,300 @in.mp4"));
    MustExecute(Stereo("@in.mp4 --out @hdr.mp4 --crf 0"));
    const json track = VideoTrack("@hdr.mp4");
    EXPECT_EQ(track["codec_tag_string"], "hvc1");
    EXPECT_EQ(track["pix_fmt"], "yuv420p10le");
    EXPECT_EQ(track["color_transfer"], transfer);
    EXPECT_EQ(track["color_primaries"], "bt2020");
    EXPECT_THAT(track["side_data_list"].dump(), HasSubstr(R"("max_content":900)"));
    Ffmpeg("-i @hdr.mp4 -frames:v 1 -f rawvideo @frame.yuv");
    std::string planes = Must(ReadFile(temp / "frame.yuv"));
    EXPECT_NEAR(cv::mean(cv::Mat(64, 192, CV_16U, planes.data()))[0], kGrey, 0.6);

    for (const std::string flag : {"--sdr", "--layout rgbd"}) {
      MustExecute(Stereo("@in.mp4 --out @sdr.mp4 " + flag));
      EXPECT_EQ(VideoTrack("@sdr.mp4")["color_transfer"], "bt709");
      // 26 cd/m2 is 12.8% of reference white, which sRGB codes as 100.
      EXPECT_NEAR(FirstFrame("@sdr.mp4")(9, 9)[1], 100, 4);
    }
  }
  EXPECT_THAT(Execute(Stereo("@in.mp4 --out @a.mp4 --codec h264")).err, HasSubstr("--sdr"));
}

TEST_F(Video, WhatIsTooWideForH264IsHevc) {
  Ffmpeg("-f lavfi -i testsrc2=s=2560x64:r=10:d=0.2 @in.mp4");
  MustExecute(Stereo("@in.mp4 --out @wide.mp4"));
  EXPECT_EQ(VideoTrack("@wide.mp4")["codec_name"], "hevc");
  // The two frames are fewer than x265 needs to time them.
  EXPECT_THAT(Times("@wide.mp4"), ElementsAre(0, 0.1));
  EXPECT_EQ(Probe("-show_packets @wide.mp4")["packets"][0]["dts"], 0);
  MustExecute(Stereo("@in.mp4 --out @half.mp4 --layout half-sbs"));
  EXPECT_EQ(VideoTrack("@half.mp4")["codec_name"], "h264");
}

TEST_F(Video, ResultsAreFlaggedAsStereoAndAreNotConvertedAgain) {
  Ffmpeg(pattern + "-t 0.3 @in.mp4");
  for (const std::string out : {"@out.mkv", "@out.mp4", "@out.mov"}) {
    for (const auto& [layout, name] : std::map<std::string, std::string>{
             {"half-sbs", "side by side"}, {"tb", "top and bottom"}}) {
      MustExecute(Stereo(absl::StrCat("@in.mp4 --layout ", layout, " --out ", out)));
      if (out != "@out.mov") {
        EXPECT_THAT(VideoTrack(out).dump(), HasSubstr(name)) << out;
      }
      EXPECT_FALSE(FirstFrame(out).empty());
      EXPECT_THAT(Execute(Stereo(out + " --out @again.mp4")).err,
                  HasSubstr("stereo already (" + name));
    }
    MustExecute(Stereo("@in.mp4 --no-stereo-flag --out " + out));
    MustExecute(Stereo(out + " --out @again.mp4"));
  }
  Ffmpeg(pattern + "-t 0.3 -x264-params frame-packing=3 @packed.mp4");
  EXPECT_THAT(Execute(Stereo("@packed.mp4 --out @again.mp4")).err, HasSubstr("stereo already"));
}

TEST_F(Video, DatesQuickTimeTagsAndTwelveChannelsSurvive) {
  Ffmpeg(pattern +
         "-f lavfi -i aevalsrc=0|0|0|0|0|0|0|0|0|0|0|0.1:d=0.3 -t 0.3 -c:a pcm_s16le -movflags "
         "use_metadata_tags -metadata com.apple.quicktime.make=Maker -metadata "
         "creation_time=2021-06-15T10:30:00Z @in.mov");
  for (const std::string out : {"@out.mov", "@out.mp4", "@out.mkv"}) {
    MustExecute(Stereo("@in.mov --out " + out));
    const json probed = Probe("-show_format -show_streams " + out);
    EXPECT_EQ(probed["streams"][1]["channels"], 12) << out;
    EXPECT_THAT(probed["format"]["tags"].dump(),
                AllOf(HasSubstr("Maker"), HasSubstr("2021-06-15T10:30:00")))
        << out;
  }
}

TEST_F(Video, AnimationsAreVideos) {
  Ffmpeg(pattern + "-t 0.6 -lossless 1 @in/a.webp");
  Ffmpeg(pattern + "-t 0.6 @in/b.gif");
  Ffmpeg(pattern + "-frames:v 1 @first.bmp");
  MustExecute(Stereo("@in --out @out --end 0.2"));
  MustExecute(Stereo("@in --out @out --strength 0 --skip-existing"));
  for (const std::string out : {"@out/a_LRF_Full_SBS.mp4", "@out/b_LRF_Full_SBS.mp4"}) {
    EXPECT_THAT(Times(out), ElementsAre(0, 0.1, 0.2, 0.3, 0.4, 0.5));
    EXPECT_GT(cv::PSNR(FirstFrame(out), cv::repeat(cv::imread(temp / "first.bmp"), 1, 2)), 20);
  }
  EXPECT_THAT(MustExecute(Stereo("@in --out @out --skip-existing")).out,
              HasSubstr("2 already there"));
  EXPECT_THAT(MustExecute(Stereo("@in/a.webp --out @one.webp")).err,
              HasSubstr("first of several frames"));
}

TEST_F(Video, AKilledRunResumesWithEveryFrameAndSoundInPlace) {
  // Each frame's brightness tells its number, and each cut begins a group of pictures.
  Ffmpeg(
      "-f lavfi -i testsrc2=s=64x64:r=25:d=30 -f lavfi -i sine=d=30 -vf "
      "geq=lum=if(lt(X\\,32)\\,30+mod(7*N\\,190)\\,255*mod(floor((X+Y*floor(N/50))/"
      "5)\\,2)):cb=128:cr=128 "
      "-x264-params intra-refresh=1:keyint=70:scenecut=0 @in.mp4");
  const Words command =
      Stereo("@in.mp4 --out @out/a.mp4 --strength 0 --preset veryfast --method transfer");
  const auto journal = [&] {
    std::error_code absent;
    for (const auto& file : fs::directory_iterator(temp / "out", absent)) {
      if (file.path().filename().native().starts_with(".fathom-resume")) return file.path();
    }
    return fs::path();
  };
  MustExecute(Stereo("@in.mp4 --out @whole.mp4 --strength 0 --preset veryfast --method transfer"));
  Ffmpeg("-i @whole.mp4 -an -c copy @video.mp4");
  {
    Process run(command);
    ASSERT_TRUE(Eventually([&] {
      return !journal().empty() && fs::file_size(journal()) > fs::file_size(temp / "video.mp4") / 2;
    }));
    run.Signal(SIGKILL);
    run.Wait();
  }
  EXPECT_FALSE(fs::exists(temp / "out/a.mp4"));
  // A crash of the machine may leave anything at the end.
  fs::resize_file(journal(), fs::file_size(journal()) - 7);
  fs::resize_file(journal(), fs::file_size(journal()) + 500);
  EXPECT_THAT(MustExecute(command).err, HasSubstr("Resuming"));
  EXPECT_EQ(std::distance(fs::directory_iterator(temp / "out"), {}), 2);
  EXPECT_EQ(Times("@out/a.mp4"), Times("@in.mp4"));
  EXPECT_EQ(Times("@out/a.mp4", "a"), Times("@in.mp4", "a"));
  Ffmpeg("-xerror -i @out/a.mp4 -vf crop=2:2:8:8,extractplanes=y -f rawvideo @levels");
  const std::string levels = Must(ReadFile(temp / "levels"));
  ASSERT_EQ(levels.size(), 4 * 750);
  for (int i = 0; i < 750; ++i)
    ASSERT_NEAR(static_cast<uint8_t>(levels[4 * i]), 30 + 7 * i % 190, 5) << i;
}

TEST_F(Video, OwnDepthIsAGreyVideoOrAMapForEachFrame) {
  // A white card before a black wall is also its own grey map.
  Ffmpeg(
      "-f lavfi -i color=s=400x64:r=10:d=1.1,format=gbrp,drawbox=150:0:100:64:white:fill -c:v ffv1 "
      "@in.mkv");
  Ffmpeg("-i @in.mkv -pix_fmt gray @maps/%d.png");
  for (const std::string depth : {"@in.mkv", "@maps"}) {
    MustExecute(Stereo("@in.mkv --out @out.mkv --strength 5 --convergence 0 --depth " + depth));
    const cv::Mat3b row = FirstFrame("@out.mkv").row(30);
    for (const int edge : {160, 540}) {
      EXPECT_LT(row(edge - 2)[1], 60) << depth;
      EXPECT_GT(row(edge + 1)[1], 200) << depth;
    }
  }
  EXPECT_THAT(Execute(Stereo("@in.mkv --out @out.mkv --depth @maps --start 0.6")).err,
              HasSubstr("from --start on"));
  MustExecute(Stereo("@in.mkv --out @out.mkv --depth @maps --end 0.5"));
  MustExecute(Stereo("@in.mkv --out @out.mkv --depth @in.mkv --start 0.6"));
  MustExecute(Estimate("@in.mkv --out @own --format grey-video --start 0.6"));
  MustExecute(Stereo("@in.mkv --out @out.mkv --depth @own --start 0.6"));
  fs::remove(temp / "maps/11.png");
  EXPECT_THAT(Execute(Stereo("@in.mkv --out @out.mkv --depth @maps")).err,
              HasSubstr("only 10 of its frames"));
}

}  // namespace
}  // namespace fathom
