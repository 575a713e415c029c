// Tests how cameras and evidence reach the engine, from the API and from the command line.
#include <cmath>

#include "engine/base/bytes.h"
#include "engine/io/formats/exr.h"
#include "engine/io/formats/npy.h"
#include "server/core/request.h"
#include "tests/server/calls.h"

namespace fathom {
namespace {

constexpr std::string_view kCalibration =
    "width: 320\nheight: 240\nK: [300, 0, 160, 0, 300, 120, 0, 0, 1]\nD: [-0.2, 0, 0, 0, 0]\n";

std::string MapOf(cv::Size size, int millimetres = 2000) {
  return Encoded(".png", cv::Mat1w(size, millimetres));
}

v1::Evidence WithHint(const std::string& file) {
  v1::Evidence evidence;
  evidence.mutable_hint()->set_file(file);
  return evidence;
}

TEST(Evidence, EveryKindOfHintGivesTheSameMetresAndCountsAsMemory) {
  cv::Mat1f depth_m(30, 40, 2.0f);
  const std::string floats(BytesOf(depth_m[0], depth_m.total()));
  v1::Evidence raw;
  v1::Map& values = *raw.mutable_hint()->mutable_values();
  values.set_width(40);
  values.set_height(30);
  values.set_data(floats);
  v1::Evidence scaled = WithHint(MapOf({40, 30}, 10'000));
  scaled.mutable_hint()->set_units_per_metre(5000);
  const cv::Mat1w millimetres(30, 40, 2000);
  for (const v1::Evidence& evidence :
       {raw, scaled, WithHint(Encoded(".pgm", millimetres)),
        WithHint(Encoded(".tiff", millimetres)), WithHint(Encoded(".pfm", depth_m)),
        WithHint(EncodeExr(depth_m)), WithHint(NpyHeader(depth_m.size()) + floats)}) {
    EXPECT_EQ(LargestDifference(Must(ReadEvidence(evidence)).depth_m, depth_m), 0);
    EXPECT_GT(Must(BytesToUse(evidence, 1200)), floats.size());
    EXPECT_THAT(Outcome(BytesToUse(evidence, 1199)), HasSubstr("40x30, over the limit"));
  }
}

// The server's default camera is kCalibration.
class Measuring : public testing::Test {
 protected:
  Finished Fathom(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "fathom");
    arguments.insert(arguments.end(), {"--server", server.address()});
    return Execute(arguments);
  }

  std::string Refusal(const std::function<void(v1::EstimateDepthRequest&)>& change) const {
    v1::EstimateDepthRequest request = Request();
    change(request);
    return Outcome(client.Estimate(request));
  }

  const TempDir temp;
  const fs::path camera = temp.Write("camera.yaml", kCalibration);
  ServerProcess server{Rooms("models"), {"--camera", camera}};
  const Client client = Client::Connect(server.address());
};

TEST_F(Measuring, ARefusalNamesTheCause) {
  const auto refusal = [&](const v1::Evidence& evidence) {
    return Refusal([&](auto& request) { *request.mutable_evidence() = evidence; });
  };
  EXPECT_EQ(refusal(WithHint(MapOf({64, 48}, 0))), "OK");  // A sensor may return nothing.
  EXPECT_THAT(refusal(WithHint(MapOf({48, 64}))), HasSubstr("rotated"));
  EXPECT_THAT(refusal(WithHint(MapOf({64, 36}))), HasSubstr("different shapes"));
  EXPECT_THAT(refusal(WithHint("text")), HasSubstr("INVALID_ARGUMENT: the hint: damaged"));
  EXPECT_THAT(refusal(WithHint(Encoded(".png", cv::Mat1b(48, 64, 9)))),
              AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr("--hint-scale")));
  v1::Evidence evidence;
  v1::MeasuredPoint& point = *evidence.add_points();
  EXPECT_THAT(refusal(evidence), HasSubstr("a point's depth, in metres, is 0"));
  point.set_depth_m(2);
  point.set_y(480);
  EXPECT_THAT(refusal(evidence), HasSubstr("at 0,480 is outside"));
  point.set_y(NAN);
  EXPECT_THAT(refusal(evidence), HasSubstr("is outside"));
  point.set_y(479);
  evidence.add_lengths()->set_length_m(1);
  EXPECT_THAT(refusal(evidence), HasSubstr("a pixel apart"));
  evidence.mutable_lengths(0)->set_x2(100);
  evidence.set_camera_height_m(0);
  EXPECT_THAT(refusal(evidence), HasSubstr("the camera's height"));
  evidence.set_camera_height_m(1.5);
  EXPECT_EQ(refusal(evidence), "OK");

  EXPECT_THAT(Refusal([](auto& request) { request.mutable_camera(); }), HasSubstr("fx is 0"));
  EXPECT_THAT(Refusal([](auto& request) {
                request.mutable_camera();
                request.set_fov_degrees(60);
              }),
              HasSubstr("give one"));
}

TEST_F(Measuring, AStreamChecksEachFramesEvidence) {
  const std::string photo = Must(ReadFile(RoomPhoto()));
  v1::StreamSettings settings;
  settings.mutable_each_frame()->mutable_evidence()->set_camera_height_m(1.5);
  int sent = 0;
  const absl::Status status = client.Stream(
      settings,
      [&](v1::StreamDepthRequest& frame) {
        frame.set_image(photo);
        *frame.mutable_evidence() = WithHint(MapOf({64, sent == 0 ? 48 : 20}));
        return sent++ < 2;
      },
      [](const v1::StreamDepthResponse&) { return absl::OkStatus(); });
  EXPECT_THAT(status.ToString(), HasSubstr("frame 1: the hint is 64x20"));
  *settings.mutable_each_frame()->mutable_evidence() = WithHint(MapOf({64, 48}));
  EXPECT_THAT(Outcome(Streamed(client, {photo}, settings)), HasSubstr("each_frame holds a hint"));
}

TEST_F(Measuring, TheDefaultCameraActsLikeTheFlagUnlessARequestGivesItsOwn) {
  const auto cloud = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"estimate", RoomPhoto(), "--out", temp / "out", "--format", "ply"});
    EXPECT_EQ(Fathom(flags).code, 0);
    return Must(ReadFile(temp / "out" / RoomPhoto().filename().replace_extension(".ply")));
  };
  const std::string by_default = cloud({});
  EXPECT_TRUE(by_default == cloud({"--camera", camera}));
  EXPECT_FALSE(by_default == cloud({"--intrinsics", "600,600,320.5,240.5"}));

  const std::string wide = Encoded(".png", Noise({64, 36}, CV_8UC3, 1));
  v1::EstimateDepthRequest request = Request(wide);
  EXPECT_THAT(Outcome(client.Estimate(request)), HasSubstr("the calibration is 320x240"));
  request.set_fov_degrees(60);
  EXPECT_EQ(Outcome(client.Estimate(request)), "OK");
}

TEST_F(Measuring, HintsMatchByStemAndAreInputs) {
  for (const char* name : {"rgb/x/a.jpg", "rgb/y/a.jpg", "rgb/y/b.jpg"})
    temp.Copy(RoomPhoto(), name);
  temp.Write("depth/x/a.png", MapOf({64, 48}));
  temp.Write("depth/b.png", MapOf({64, 48}));
  const auto estimate = [&](const fs::path& out, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"estimate", temp / "rgb", "--out", out, "--hint", temp / "depth"});
    return Fathom(flags);
  };
  const Finished first = estimate(temp / "out", {});
  EXPECT_EQ(first.code, 1);
  EXPECT_THAT(first.out, HasSubstr("Estimated 2 images"));
  EXPECT_THAT(first.err, HasSubstr("y/a.jpg: it has no hint"));

  temp.Write("depth/b.png", MapOf({64, 48}, 2100));
  EXPECT_THAT(estimate(temp / "out", {"--skip-existing"}).out, HasSubstr("; 1 already there"));
  EXPECT_THAT(estimate(temp / "out", {"--skip-existing", "--point", "1,2,2"}).out,
              Not(HasSubstr("already there")));

  estimate(temp / "depth", {"--format", "png16", "--overwrite"});
  EXPECT_EQ(Must(ReadFile(temp / "depth/x/a.png")), MapOf({64, 48}));
}

TEST_F(Measuring, TheCommandLineChecksItsFlags) {
  const auto errors = [&](const std::string& flag, const std::string& value) {
    return Fathom({"estimate", flag, value, RoomPhoto(), "--out", temp / "out"}).err;
  };
  EXPECT_THAT(errors("--point", "1,2"), HasSubstr("is not the numbers X,Y,METRES"));
  EXPECT_THAT(errors("--point", "1,2,-3"), HasSubstr("a point's depth"));
  EXPECT_THAT(errors("--length", "1,2,700,4,5"), HasSubstr("at 700,4 is outside"));
  EXPECT_THAT(errors("--camera", RoomPhoto()), HasSubstr("--camera: "));
  const Finished eval = Fathom({"eval", Rooms("new"), "--simulate", "length", "--method",
                                "transfer", "--outliers", "0.1", "--json"});
  EXPECT_TRUE(eval.JsonLines().at(0).at("evidence").contains("dropped")) << eval.err;
}

}  // namespace
}  // namespace fathom
