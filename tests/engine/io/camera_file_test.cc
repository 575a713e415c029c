#include "engine/io/camera/camera_file.h"

#include <absl/strings/str_replace.h>

#include "tests/support/support.h"

namespace fathom {
namespace {

constexpr std::string_view kRos = R"(image_width: 640
image_height: 480
camera_name: narrow_stereo/left
camera_matrix:
  rows: 3
  cols: 3
  data: [ 500.5,   0. , 310. ,
            0. , 501. , 245.5,
            0. ,   0. ,   1. ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.25, 0.125, 1e-03, 0, 0.5]
)";

std::string RosWith(std::string_view from, std::string_view to) {
  return absl::StrReplaceAll(kRos, {{from, to}});
}

void ExpectTheCamera(const std::string& text) {
  SCOPED_TRACE(text);
  const auto [k, size, distortion] = Must(ParseCameraFile(text));
  EXPECT_THAT(std::vector({k.fx, k.fy, k.cx, k.cy}), ElementsAre(500.5, 501, 310, 245.5));
  EXPECT_EQ(size, cv::Size(640, 480));
  EXPECT_EQ(distortion, Distortion(LensModel::kBrownConrady, {-0.25, 0.125, 1e-3, 0, 0.5}));
}

TEST(CameraFile, ReadsWhatRosWritesAndPrints) {
  ExpectTheCamera(std::string(kRos));
  ExpectTheCamera("\xef\xbb\xbf" + RosWith("\n", "\r\n"));
  ExpectTheCamera(R"(header:
  seq: 7
  stamp: {secs: 1, nsecs: 2}
height: 480
width: 640
distortion_model: "plumb_bob"
D: [-0.25, 0.125, 0.001, 0.0, 0.5]
K: [500.5, 0.0, 310.0, 0.0, 501.0, 245.5, 0.0, 0.0, 1.0]
roi: {x_offset: 0, y_offset: 0, height: 0, width: 0, do_rectify: False}
---
height: 1
)");
  ExpectTheCamera(
      "height: 960\nwidth: 1280\ndistortion_model: rational_polynomial\n"
      "d:\n- -0.25\n- 0.125\n- 0.001\n- 0.0\n- 0.5\n- 0.0\n- 0.0\n- 0.0\n"
      "k: [[500.5, 0, 410], [0, 501, 295.5], [0, 0, 1]]\n"
      "roi:\n  x_offset: 100\n  y_offset: 50\n  height: 480\n  width: 640\n---\n");
}

TEST(CameraFile, ReadsWhatOpenCvWrites) {
  for (const char* type : {".yml", ".xml", ".json"}) {
    for (const bool snake_case : {true, false}) {
      cv::FileStorage file(type, cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
      file << "calibration_time" << "Mon 1 Jan 12:00:00 2024";
      if (snake_case) {
        file << "image_width" << 640 << "image_height" << 480 << "fisheye_model" << 0;
      } else {
        file << "imageSize" << cv::Size(640, 480);
      }
      file << (snake_case ? "camera_matrix" : "cameraMatrix")
           << cv::Mat(cv::Matx33d(500.5, 0, 310, 0, 501, 245.5, 0, 0, 1));
      file << (snake_case ? "distortion_coefficients" : "distCoeffs")
           << cv::Mat(cv::Vec<double, 5>(-0.25, 0.125, 1e-3, 0, 0.5));
      file << "image_points" << Noise({20, 20}, CV_32FC2, 1);
      ExpectTheCamera(file.releaseAndGetString());
    }
  }
}

TEST(CameraFile, FourCoefficientsNeedTheirModelNamed) {
  const std::string four = RosWith(", 0.5]", "]");
  const auto with_model = [&](std::string_view line) {
    return ParseCameraFile(absl::StrReplaceAll(four, {{"distortion_model: plumb_bob", line}}));
  };
  EXPECT_THAT(Outcome(with_model("")), HasSubstr("could be a fisheye's"));
  for (const char* line : {"distortion_model: equidistant", "fisheye_model: 1"})
    EXPECT_EQ(Must(with_model(line)).distortion.model(), LensModel::kFisheye);
}

TEST(CameraFile, ARefusalNamesTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "no camera_matrix"},
      {"a: [1", "not valid YAML"},
      {"<a>", "not XML"},
      {RosWith("500.5", "0"), "not calibrated"},
      {RosWith("500.5", "0.8"), "fx / fy"},
      {RosWith("310.", ".nan"), "cx is nan"},
      {RosWith("0. ,   0. ,   1.", "310, 245, 1"), "is not [fx 0 cx"},
      {RosWith("plumb_bob", "double_sphere"), "'double_sphere'"},
      {RosWith("plumb_bob", "equidistant"), "a fisheye has 4"},
      {RosWith("0.5]", "0.5, 0, 0, 0, 0.1, 0, 0, 0]"), "thin prism"},
      {RosWith("distortion_coefficients", "distortion_parameters"), "must be a list named"},
      {RosWith("image_height: 480", ""), "height is 0"}};
  for (const auto& [text, cause] : cases)
    EXPECT_THAT(Outcome(ParseCameraFile(text)), HasSubstr(cause));
}

}  // namespace
}  // namespace fathom
