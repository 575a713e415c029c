// Makes clips with the ffmpeg program, and reads results back with it.
#pragma once

#include <absl/strings/str_split.h>
#include <opencv2/imgcodecs.hpp>

#include "tests/support/process.h"

namespace fathom {

using nlohmann::json;
using Words = std::vector<std::string>;

class Video : public testing::Test {
 protected:
  // Splits at spaces. A word that begins with @ is a file of this test.
  Words Command(Words command, const std::string& arguments) const {
    for (const std::string_view word : absl::StrSplit(arguments, ' ', absl::SkipEmpty())) {
      command.push_back(word[0] == '@' ? (temp / word.substr(1)).string() : std::string(word));
    }
    return command;
  }

  void Ffmpeg(const std::string& arguments) const {
    const Words command = Command({"/usr/bin/env", "ffmpeg", "-y"}, arguments);
    Must(CreateFolders(fs::path(command.back()).parent_path()));
    MustExecute(command);
  }

  json Probe(const std::string& arguments) const {
    return json::parse(
        MustExecute(Command({"/usr/bin/env", "ffprobe", "-of", "json"}, arguments)).out);
  }

  Words Stereo(const std::string& arguments) const {
    return Command({"fathom", "stereo", "--models", Rooms("models")}, arguments);
  }

  Words Estimate(const std::string& arguments) const {
    return Command({"fathom", "estimate", "--models", Rooms("models")}, arguments);
  }

  json VideoTrack(const std::string& file) const {
    return Probe("-show_streams " + file)["streams"][0];
  }

  std::vector<double> Times(const std::string& file, const std::string& track = "v") const {
    std::vector<double> times;
    const json probed =
        Probe("-show_entries packet=pts_time -select_streams " + track + " " + file);
    for (const json& packet : probed["packets"])
      times.push_back(std::stod(packet["pts_time"].get<std::string>()));
    std::ranges::sort(times);
    return times;
  }

  cv::Mat3b FirstFrame(const std::string& file) const {
    Ffmpeg("-i " + file +
           " -frames:v 1 -sws_flags bilinear+accurate_rnd+full_chroma_int @frame.bmp");
    return cv::imread(temp / "frame.bmp");
  }

  const TempDir temp;
  const std::string pattern = "-f lavfi -i testsrc2=s=160x96:r=10:d=3 ";
  const fs::path cues = temp.Write(
      "cues.srt",
      "1\n00:00:00,500 --> 00:00:01,500\nOne\n\n2\n00:00:02,000 --> 00:00:02,800\nTwo\n");
};

}  // namespace fathom
