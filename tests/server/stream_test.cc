// StreamDepth, raw pixels and stereo replies, through a real server.
#include <csignal>
#include <deque>

#include <grpcpp/grpcpp.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/io/image/image.h"
#include "engine/stages/backbone/convert.h"
#include "engine/stream/depth_stream.h"
#include "server/core/reply.h"
#include "starter/starter.h"
#include "tests/server/calls.h"
#include "tests/support/editable_model.h"
#include "tests/support/random_backbone.h"

namespace fathom {
namespace {

// As a stock client opens one.
struct BareStream {
  explicit BareStream(const ServerProcess& server) : BareStream(StockChannel(server)) {}
  explicit BareStream(const std::shared_ptr<grpc::Channel>& channel)
      : stub(v1::DepthService::NewStub(channel)), call(stub->StreamDepth(&context)) {
    frame.set_image(Request().image());
  }

  int64_t VersionOfNext() const {
    v1::StreamDepthResponse reply;
    return call->Write(frame) && call->Read(&reply) ? reply.result().model_version() : -1;
  }

  grpc::ClientContext context;
  std::unique_ptr<v1::DepthService::Stub> stub;
  std::unique_ptr<grpc::ClientReaderWriter<v1::StreamDepthRequest, v1::StreamDepthResponse>> call;
  v1::StreamDepthRequest frame;
};

class Streaming : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_TRUE(Eventually([&] {
      return server.Metric("fathom_streams") + server.Metric("fathom_admitted_bytes") == 0;
    }));
  }

  const TempDir temp;
  const fs::path models = temp.Copy(Rooms("models"), "models");
  const ServerProcess server{models, {"--threads", "1"}};
  const Client client = Client::Connect(server.address());
  const std::string photo = Request().image();
};

TEST_F(Streaming, AnswersEachFrameInOrderAndMarksCuts) {
  const std::string other = Must(ReadFile(Rooms("new/rgb/room00503_000.jpg")));
  const auto replies = Must(Streamed(client, {photo, photo, other, other}));
  ASSERT_EQ(replies.size(), 4);
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(replies[i].frame_index(), i);
    EXPECT_EQ(replies[i].cut(), i % 2 == 0);
    EXPECT_LT(replies[i].near_m(), replies[i].far_m());
  }
  EXPECT_TRUE(replies[2].result().depth().data() ==
              Must(client.Estimate(Request(other))).depth().data());
  EXPECT_THAT(Must(Streamed(client, {})), IsEmpty());
}

TEST_F(Streaming, ABadFrameOrSettingEndsItByName) {
  EXPECT_THAT(Outcome(Streamed(client, {photo, photo, "text", photo})),
              HasSubstr("INVALID_ARGUMENT: frame 2: not a JPEG"));
  v1::StreamSettings settings;
  settings.set_key_interval(-1);
  EXPECT_THAT(Outcome(Streamed(client, {photo}, settings)), HasSubstr("key_interval is -1"));
  settings.Clear();
  settings.mutable_each_frame()->set_method(v1::METHOD_ACCURATE);
  EXPECT_THAT(Outcome(Streamed(client, {photo}, settings)), HasSubstr("FAILED_PRECONDITION"));
  BareStream stream(server);
  ASSERT_EQ(stream.VersionOfNext(), 1);
  stream.frame.mutable_settings()->set_unsteady(true);
  ASSERT_EQ(stream.VersionOfNext(), -1);
  EXPECT_THAT(stream.call->Finish().error_message(), HasSubstr("can't change"));
}

TEST_F(Streaming, KeepsItsVersionThroughASwap) {
  BareStream stream(server);
  ASSERT_EQ(stream.VersionOfNext(), 1);
  fs::rename(temp.Copy(models / "1", "next"), models / "2");
  ASSERT_TRUE(Eventually([&] { return server.Metric("fathom_model_version") == 2; }));
  EXPECT_EQ(stream.VersionOfNext(), 1);
  EXPECT_EQ(BareStream(server).VersionOfNext(), 2);
}

TEST_F(Streaming, ALiveCameraGetsTheNewestFrame) {
  v1::StreamSettings settings;
  settings.set_newest_only(true);
  const auto replies = Must(Streamed(client, std::vector(40, SlowRequest().image()), settings));
  EXPECT_LT(replies.size(), 20);
  EXPECT_EQ(replies.back().frame_index(), 39);
  EXPECT_EQ(server.Metric("fathom_dropped_frames_total"), 40 - replies.size());
}

TEST(Streams, OneThatIsNotReadIsHeldBackAndThenCancelled) {
  const ServerProcess server(Rooms("models"),
                             {"--threads", "1", "--stall-seconds", "1", "--poll-seconds", "0.05"});
  BareStream stream(server);
  int sent = 0;
  while (sent < 5000 && stream.call->Write(stream.frame)) ++sent;
  EXPECT_LT(server.Metric("fathom_stage_duration_seconds_count{stage=\"decode\"}"), 100);
  EXPECT_TRUE(Eventually([&] { return server.Metric("fathom_admitted_bytes") == 0; }));
  Must(Client::Connect(server.address()).Estimate(Request()));
}

// The JPEG's decoder halves it to the size of the PNG, but the backbone gives it another grid.
TEST(Streams, FramesOfAnySequenceOfSizesGiveFiniteDepth) {
  const EditableModel model{Must(LoadStarter({"none"}))};
  model->pretrained.backbone =
      std::make_shared<Backbone>(Must(ConvertDinov2(AsSafetensors(RandomDinov2(384)))));
  DepthStream stream(model, {}, {.key_interval = 1});
  for (const auto& [extension, size] : {std::pair(".png", cv::Size(985, 600)),
                                        {".jpg", {1970, 1199}},
                                        {".png", {985, 600}},
                                        {".jpg", {600, 985}}}) {
    cv::Mat3b photo;
    cv::resize(cv::imread(RoomPhoto()), photo, size);
    const StreamedFrame frame =
        stream.Next(Must(DecodeImage(Encoded(extension, photo), DecodingFor(model, {}))));
    EXPECT_TRUE(frame.cut) << size;
    EXPECT_TRUE(cv::checkRange(frame.estimate.depth_m, true, nullptr, 0.01, 100)) << size;
  }
}

TEST(Streams, IdleOnesKeepNoOtherCallOut) {
  const ServerProcess server(Rooms("models"), {"--memory-mib", "64"});
  const std::shared_ptr<grpc::Channel> channel = StockChannel(server);
  std::deque<BareStream> idle;
  for (int i = 0; i < 200; ++i) {
    idle.emplace_back(channel);
    if (i % 10 == 0) {
      ASSERT_EQ(idle.back().VersionOfNext(), 1);
    }
  }
  ASSERT_TRUE(Eventually([&] { return server.Metric("fathom_streams") == 200; }));
  const Client client = Client::Connect(server.address(), {.retry_when_busy = false});
  Must(client.Estimate(Request()));
  Must(client.Estimate(SlowRequest()));
  EXPECT_FALSE(Must(Streamed(client, {Request().image(), Request().image()})).at(1).cut());
  // The stream that has been idle for longest has forgotten its shot, and goes on all the same.
  EXPECT_GT(server.Metric("fathom_forgotten_shots_total"), 0);
  EXPECT_EQ(idle.front().VersionOfNext(), 1);
}

TEST(Streams, AnUnreadReplyOverTheBudgetKeepsSmallRequestsInAndSoonMakesWay) {
  const ServerProcess server(Rooms("models"),
                             {"--threads", "1", "--memory-mib", "64", "--stall-seconds", "120"});
  BareStream stalled(server);
  stalled.frame.set_image(SlowRequest().image());
  stalled.frame.mutable_settings()->mutable_each_frame()->set_full_size(true);
  ASSERT_TRUE(stalled.call->Write(stalled.frame));
  ASSERT_TRUE(Eventually([&] { return server.Metric("fathom_admitted_bytes") > 90e6; }));
  Must(Client::Connect(server.address(), {.retry_when_busy = false}).Estimate(Request()));
  const Client patient = Client::Connect(server.address(), {.timeout = std::chrono::minutes(1)});
  const auto replies =
      Must(Streamed(patient, std::vector(3, SlowRequest().image()), stalled.frame.settings()));
  EXPECT_EQ(replies.size(), 3);
  EXPECT_TRUE(Eventually([&] { return server.Metric("fathom_streams") == 0; }));
}

TEST(Streams, OutliveTheirConnectionsAgeAndTheirServer) {
  const std::array<ServerProcess, 2> servers = {
      ServerProcess(Rooms("models"), {"--max-connection-seconds", "0.1"}),
      ServerProcess(Rooms("models"))};
  for (const int signal : {0, SIGTERM}) {
    const Client client =
        Client::Connect(servers[0].address() + (signal == 0 ? "" : "," + servers[1].address()));
    const std::string photo = Request().image();
    int sent = 0;
    int answered = 0;
    int cuts = 0;
    Must(client.Stream(
        {},
        [&](v1::StreamDepthRequest& request) {
          request.set_image(photo);
          return sent++ < 150;
        },
        [&](const v1::StreamDepthResponse& reply) {
          EXPECT_EQ(reply.frame_index(), answered++);
          cuts += reply.cut();
          if (answered == 5) servers[servers[1].Metric("fathom_streams") > 0].Signal(signal);
          return absl::OkStatus();
        }));
    EXPECT_EQ(answered, 150);
    EXPECT_EQ(cuts, signal == 0 ? 1 : 2);
  }
}

TEST_F(Streaming, RawPixelsGiveTheDepthOfTheirFile) {
  const cv::Mat3b image = cv::imread(RoomPhoto());
  const std::string expected =
      Must(client.Estimate(Request(Encoded(".png", image)))).depth().data();
  v1::EstimateDepthRequest request;
  v1::Pixels& pixels = *request.mutable_pixels();
  image.copyTo(AllocateBgr(image.size(), pixels));
  EXPECT_TRUE(Must(client.Estimate(request)).depth().data() == expected);
  const cv::Mat4b padded(480, 650);
  cv::cvtColor(image, padded.colRange(0, 640), cv::COLOR_BGR2RGBA);
  pixels.set_data(padded.data, 480 * 2600);
  pixels.set_format(v1::PIXEL_FORMAT_RGBA);
  EXPECT_THAT(Outcome(client.Estimate(request)),
              HasSubstr("INVALID_ARGUMENT: the pixels are 1248000 bytes"));
  pixels.set_row_bytes(2600);
  EXPECT_TRUE(Must(client.Estimate(request)).depth().data() == expected);
  for (const int64_t row_bytes : {INT64_MIN, int64_t{2559}, INT64_MAX}) {
    pixels.set_row_bytes(row_bytes);
    EXPECT_THAT(Outcome(client.Estimate(request)), HasSubstr("INVALID_ARGUMENT"));
  }
  pixels.set_height(INT32_MAX);
  EXPECT_THAT(Outcome(client.Estimate(request)), HasSubstr("over the limit"));
}

TEST_F(Streaming, AStereoReplyFitsAStockClientUnlessAskedNotTo) {
  v1::EstimateDepthRequest request = Request();
  v1::Stereo& stereo = *request.mutable_stereo();
  EXPECT_EQ(Must(DecodeImage(Must(client.Estimate(request)).stereo().data())).size(),
            cv::Size(1280, 480));
  request.set_image(Encoded(".jpg", Noise({1500, 1000}, CV_8UC3, 1)));
  for (const auto encoding : {v1::PICTURE_ENCODING_PNG, v1::PICTURE_ENCODING_BGR}) {
    stereo.set_encoding(encoding);
    EXPECT_LT(Must(client.Estimate(request)).ByteSizeLong(), kStockMessageBytes);
  }
  request.set_full_size(true);
  EXPECT_EQ(Must(client.Estimate(request)).stereo().width(), 3000);
  stereo.set_strength_percent(NAN);
  EXPECT_THAT(Outcome(client.Estimate(request)),
              HasSubstr("INVALID_ARGUMENT: strength_percent is nan"));
}

TEST_F(Streaming, TheCommandLineWritesStereoAndPointClouds) {
  const fs::path turned = temp.Write("a.jpg", WithExif(photo, 6));
  const auto fathom = [&](std::vector<std::string> words) {
    words.insert(words.begin(), "fathom");
    words.insert(words.end(), {"--server", server.address()});
    return Execute(words);
  };
  EXPECT_EQ(fathom({"stereo", turned, "--out", temp / "new/b.PNG", "--layout", "TB"}).code, 0);
  EXPECT_EQ(cv::imread(temp / "new/b.PNG").size(), cv::Size(480, 1280));
  EXPECT_THAT(fathom({"stereo", turned, "--out", temp / "./a.jpg"}).err,
              HasSubstr("overwrite the input"));
  EXPECT_THAT(fathom({"stereo", turned, "--out", temp / "b.gif"}).err,
              HasSubstr("--out must end in"));
  EXPECT_EQ(fathom({"estimate", turned, "--out", temp.path(), "--format", "ply", "--intrinsics",
                    "500,510,240,320"})
                .code,
            0);
  EXPECT_THAT(Must(ReadFile(temp / "a.ply")).substr(0, 200),
              HasSubstr("fx 500 fy 510 cx 240 cy 320"));
}

}  // namespace
}  // namespace fathom
