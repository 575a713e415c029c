// `fathom stereo` on clips that the ffmpeg program makes, and that it reads back.
#include <csignal>

#include "engine/base/bytes.h"
#include "engine/io/image/image.h"
#include "tests/client/video/clips.h"

namespace fathom {
namespace {

TEST_F(Video, KeepsEveryFrameTimeAndTrack) {
  Ffmpeg(pattern +
         "-f lavfi -i sine=d=3 -i @cues.srt -map 0 -map 1 -map 1 -map 2 -vf "
         "select=lt(mod(n\\,7)\\,4) -fps_mode vfr "
         "-c:a:0 ac3 -ac:a:0 6 -c:a:1 pcm_s16le -metadata:s:a:1 language=fra @in.mkv");
  for (const std::string out : {"@out.mkv", "@out.mp4", "@out.MOV"}) {
    SCOPED_TRACE(out);
    MustExecute(Stereo("@in.mkv --out " + out));
    EXPECT_THAT(Times(out), testing::Pointwise(testing::DoubleNear(1e-4), Times("@in.mkv")));
    const json tracks = Probe("-show_streams " + out)["streams"];
    ASSERT_EQ(tracks.size(), 4);
    EXPECT_EQ(tracks[0]["codec_name"], "h264");
    EXPECT_EQ(tracks[0]["width"], 320);
    EXPECT_EQ(tracks[1]["channels"], 6);
    EXPECT_EQ(Times(out, "a:0").size(), Times("@in.mkv", "a:0").size());
    EXPECT_EQ(tracks[2]["codec_name"], out == "@out.mp4" ? "aac" : "pcm_s16le");
    EXPECT_EQ(tracks[2]["tags"]["language"], "fra");
    EXPECT_NEAR(Times(out, "a:1").back(), 3, 0.1);
    Ffmpeg("-i " + out + " @out.srt");
    EXPECT_THAT(Must(ReadFile(temp / "out.srt")),
                AllOf(HasSubstr("00:00:02,000 --> 00:00:02,800"), HasSubstr("Two")));
  }
}

TEST_F(Video, AStretchStartsAtZeroWithItsSoundAndSubtitles) {
  Ffmpeg(pattern + "-f lavfi -i sine=d=3 -i @cues.srt -c:s mov_text @in.mp4");
  MustExecute(Stereo("@in.mp4 --out @whole.mkv"));
  EXPECT_EQ(Times("@whole.mkv"), Times("@in.mp4"));
  const json printed =
      MustExecute(Stereo("@in.mp4 --out @out.mkv --start 0:01 --end 2.5 --json")).JsonLines().at(0);
  EXPECT_EQ(printed["frames"], 15);
  EXPECT_EQ(printed["quality"], "medium");
  EXPECT_EQ(Times("@out.mkv").front(), 0);
  EXPECT_NEAR(Times("@out.mkv", "a").back(), 1.5, 0.05);
  EXPECT_THAT(Times("@out.mkv", "s"), ElementsAre(0, 1));
  EXPECT_THAT(Execute(Stereo("@in.mp4 --out @none.mkv --start 9")).err,
              HasSubstr("no frame between"));
}

TEST_F(Video, AStretchIsFoundLongAfterItsKeyFrame) {
  Ffmpeg("-f lavfi -i testsrc2=s=64x64:r=5:d=60 -c:v libx264 -g 1000 -sc_threshold 0 @in.ts");
  MustExecute(Stereo("@in.ts --out @out.mp4 --start 50 --end 52"));
  EXPECT_EQ(Times("@out.mp4").size(), 10);
}

TEST_F(Video, OldSoundAndOverlappingSubtitlesFitAnMp4) {
  temp.Write("cues.srt",
             "1\n00:00:00,200 --> 00:00:02,500\nSign\n\n2\n00:00:01,000 --> 00:00:01,500\nWords\n");
  Ffmpeg(pattern + "-f lavfi -i sine=d=3 -i @cues.srt -c:a wmav2 @in.mkv");
  MustExecute(Stereo("@in.mkv --out @out.mp4"));
  EXPECT_NEAR(Times("@out.mp4", "a").back(), 3, 0.15);
  Ffmpeg("-i @out.mp4 @out.vtt");
  EXPECT_THAT(
      Must(ReadFile(temp / "out.vtt")),
      testing::ContainsRegex("--> 00:01.5..\nSign\r?\nWords\n\n00:01.5.. --> 00:02.5..\nSign"));
}

TEST_F(Video, ATrimmedMp4DoesNotGetItsSoundBack) {
  Ffmpeg(pattern + "-f lavfi -i sine=d=3 @whole.mp4");
  Ffmpeg("-ss 2 -i @whole.mp4 -c copy @in.mp4");
  MustExecute(Stereo("@in.mp4 --out @out.mkv"));
  EXPECT_EQ(Times("@out.mkv").front(), 0);
  EXPECT_NEAR(Times("@out.mkv", "a").back(), 1, 0.05);
}

TEST_F(Video, IsTurnedAsAPlayerTurnsIt) {
  Ffmpeg(pattern + "-t 0.2 -vf setsar=4/3 @plain.mp4");
  for (const std::string turn : {"-display_rotation 90", "-display_rotation 180",
                                 "-display_rotation 270", "-display_rotation 90 -display_hflip"}) {
    Ffmpeg(turn + " -i @plain.mp4 -c copy @in.mp4");
    MustExecute(Stereo("@in.mp4 --out @out.mp4 --strength 0"));
    EXPECT_GT(cv::PSNR(FirstFrame("@out.mp4"), cv::repeat(FirstFrame("@in.mp4"), 1, 2)), 28)
        << turn;
    EXPECT_EQ(Probe("-show_streams @out.mp4")["streams"][0]["sample_aspect_ratio"],
              turn.ends_with("180") ? "4:3" : "3:4");
  }
}

TEST_F(Video, KeepsColoursWhateverTheirTags) {
  for (const std::string colours :
       {"format=yuv420p", "scale=out_color_matrix=bt709,format=yuv420p10le",
        "scale=out_color_matrix=bt470bg:out_range=pc,format=yuv444p", "format=bgr0"}) {
    Ffmpeg("-f lavfi -i color=0x30c060:s=700x64:d=0.1,format=rgb24 -vf " + colours +
           " -c:v ffv1 @in.mkv");
    MustExecute(Stereo("@in.mkv --out @out.mp4"));
    EXPECT_LE(
        LargestDifference(FirstFrame("@out.mp4"), cv::Mat3b(64, 1400, cv::Vec3b(0x60, 0xc0, 0x30))),
        3)
        << colours;
    EXPECT_TRUE(Probe("-show_streams @out.mp4")["streams"][0].contains("color_space"));
  }
}

TEST_F(Video, OddSizesWorkInEveryLayoutAndAnAnaglyphHasFullChroma) {
  Ffmpeg("-f lavfi -i testsrc=s=101x75:d=0.1 -c:v ffv1 @in.mkv");
  for (const auto& [layout, size] : std::map<std::string, cv::Size>{{"sbs", {204, 76}},
                                                                    {"half-sbs", {102, 76}},
                                                                    {"tb", {102, 152}},
                                                                    {"half-tb", {102, 76}},
                                                                    {"anaglyph", {101, 75}},
                                                                    {"rgbd", {204, 76}}}) {
    MustExecute(Stereo("@in.mkv --out @out.mp4 --layout " + layout));
    const json video = Probe("-show_streams @out.mp4")["streams"][0];
    EXPECT_EQ(cv::Size(video["width"], video["height"]), size);
    EXPECT_EQ(video["pix_fmt"], layout == "anaglyph" ? "yuv444p" : "yuv420p");
  }
}

TEST_F(Video, AnInterlacedBroadcastKeepsItsFramesAndStartsAtZero) {
  Ffmpeg(
      "-f lavfi -i testsrc2=s=160x96:r=25:d=1 -vf setfield=tff -flags +ilme+ildct "
      "-output_ts_offset 5000 @in.ts");
  MustExecute(Stereo("@in.ts --out @out.mp4"));
  EXPECT_THAT(Times("@out.mp4"),
              AllOf(testing::SizeIs(25), testing::Contains(0), testing::Contains(0.96)));
}

TEST_F(Video, WhatCanNotBeConvertedIsNamedAndLeavesNoFile) {
  Ffmpeg("-f lavfi -i sine=d=0.1 @sound.wav");
  Ffmpeg(pattern + "-c:v ffv1 @cut.mkv");
  fs::resize_file(temp / "cut.mkv", fs::file_size(temp / "cut.mkv") / 2);
  temp.Write("text.mp4", "words");
  for (const auto& [file, cause] :
       std::map<std::string, std::string>{{"sound.wav", "no video"},
                                          {"cut.mkv", "truncated"},
                                          {"text.mp4", "not a video"},
                                          {"absent.mp4", "No such file"}}) {
    const Finished run = Execute(Stereo("@" + file + " --out @out/a.mp4"));
    EXPECT_EQ(run.code, 1);
    EXPECT_THAT(run.err, AllOf(HasSubstr(file), HasSubstr(cause)));
    EXPECT_TRUE(!fs::exists(temp / "out") || fs::is_empty(temp / "out"));
  }
  MustExecute(Stereo("@cut.mkv --out @out/a.mp4 --end 1"));
}

TEST_F(Video, AnInterruptedRunLeavesTheOldFileAlone) {
  Ffmpeg("-f lavfi -i color=s=64x64:d=200 -preset ultrafast @in.mp4");
  const fs::path old = temp.Write("out/a.mp4", "old");
  const auto files = [&] { return std::distance(fs::directory_iterator(temp / "out"), {}); };
  Process run(Stereo("@in.mp4 --out @out/a.mp4 --overwrite"));
  ASSERT_TRUE(Eventually([&] { return files() == 3; }));
  run.Signal(SIGTERM);
  EXPECT_EQ(run.Wait().code, -SIGTERM);
  for (const auto& file : fs::directory_iterator(temp / "out"))
    EXPECT_THAT(file.path().filename().string(), testing::AnyOf("a.mp4", HasSubstr("resume")));
  EXPECT_EQ(Must(ReadFile(old)), "old");
}

TEST_F(Video, AnotherFilmNeedsOverwriteAndAFailedWriteLeavesNothing) {
  Ffmpeg(pattern + "-t 0.5 @in.mp4");
  const fs::path film = temp.Write("out/a.mp4", "a film");
  EXPECT_THAT(Execute(Stereo("@in.mp4 --out @out/a.mp4")).err, HasSubstr("--overwrite"));
  EXPECT_THAT(Execute(Stereo("@in.mp4 --out @in.mp4 --overwrite")).err, HasSubstr("the input"));
  Words limited = Stereo("@in.mp4 --out @out/a.mp4 --overwrite");
  limited[0] = Program("fathom");
  limited.insert(limited.begin(), {"/bin/bash", "-c", R"(ulimit -f 4; exec "$@")", "-"});
  EXPECT_THAT(Execute(limited).err, HasSubstr("File too large"));
  EXPECT_EQ(std::distance(fs::directory_iterator(temp / "out"), {}), 1);
  EXPECT_EQ(Must(ReadFile(film)), "a film");
}

// Here because FFmpeg has the only HEVC encoder that we install.
TEST_F(Video, AnHevcFrameInHeifBoxesIsAPhotograph) {
  Ffmpeg("-i " + RoomPhoto().string() +
         " -vf scale=out_range=pc -c:v libx265 -crf 10 -x265-params info=0 @in.mp4");
  const std::string mp4 = Must(ReadFile(temp / "in.mp4"));
  const auto take = [&](const char* type) {
    return mp4.substr(mp4.find(type) - 4, ReadUint32(mp4, mp4.find(type) - 4, std::endian::big));
  };
  const auto words = [](std::initializer_list<size_t> values) {
    std::string bytes;
    for (const size_t value : values)
      bytes += {static_cast<char>(value >> 8), static_cast<char>(value)};
    return bytes;
  };
  const auto box = [&](const std::string& type, const std::string& body) {
    return words({0, body.size() + 8}) + type + body;
  };
  const std::string start = box("ftyp", "heic" + words({0, 0}) + "mif1heic");
  const size_t coded = take("mdat").size() - 8;
  const std::string meta =
      box("hdlr", words({0, 0, 0, 0}) + "pict" + std::string(13, '\0')) +
      box("pitm", words({0, 0, 1})) +
      box("iloc", words({0, 0, 0x4400, 1, 1, 0, 1, 0, start.size() + 8, coded >> 16, coded})) +
      box("iinf", words({0, 0, 1}) + box("infe", words({0x200, 0, 1, 0}) + "hvc1" + '\0')) +
      box("iprp", box("ipco", take("hvcC") + box("ispe", words({0, 0, 0, 640, 0, 480}))) +
                      box("ipma", words({0, 0, 0, 1, 1}) + "\2\x81\2"));
  EXPECT_GT(
      cv::PSNR(Must(DecodeImage(start + take("mdat") + box("meta", words({0, 0}) + meta))).pixels,
               cv::imread(RoomPhoto())),
      35);
}

TEST(Ffmpeg, IsLinkedByOneProgramAlone) {
  for (const std::string program : {"fathom", "fathom-server", "fathom-train", "fathom-video"}) {
    const std::string libraries = MustExecute({"/usr/bin/env", "ldd", Program(program)}).out;
    EXPECT_EQ(libraries.find("libavcodec") != std::string::npos, program == "fathom-video")
        << program;
  }
}

}  // namespace
}  // namespace fathom
