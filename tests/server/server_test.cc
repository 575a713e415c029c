#include <atomic>
#include <csignal>
#include <future>
#include <map>
#include <thread>

#include <absl/strings/ascii.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <opencv2/imgcodecs.hpp>

#include "client/client.h"
#include "engine/base/bytes.h"
#include "engine/model/store.h"
#include "engine/stages/judge/verdict.h"
#include "proto/conversions.h"
#include "server/core/request.h"
#include "tests/server/calls.h"
#include "tests/support/process.h"

namespace fathom {
namespace {

// One call with its messages as plain bytes, as a client without our generated code makes it.
std::string CallRaw(const ServerProcess& server, const std::string& method,
                    const std::string& message) {
  grpc::ClientContext context;
  grpc::Slice slice(message);
  const grpc::ByteBuffer request(&slice, 1);
  grpc::ByteBuffer reply;
  std::promise<grpc::Status> done;
  grpc::GenericStub stub(StockChannel(server));
  stub.UnaryCall(&context, method, {}, &request, &reply,
                 [&](const grpc::Status& s) { done.set_value(s); });
  if (!done.get_future().get().ok() || !reply.DumpToSingleSlice(&slice).ok()) return "failed";
  return {slice.begin(), slice.end()};
}

bool IsServing(const ServerProcess& server) {
  return CallRaw(server, "/grpc.health.v1.Health/Check", "") == "\x08\x01";
}

cv::Mat DecodePng(const v1::Map& map) {
  return cv::imdecode(AsBuffer(map.data()), cv::IMREAD_UNCHANGED);
}

class Serving : public testing::Test {
 protected:
  int64_t Version() const { return Must(client.Estimate(Request())).model_version(); }

  const TempDir temp;
  const fs::path models = temp.Copy(Rooms("models"), "models");
  ServerProcess server{models};
  const Client client = Client::Connect(server.address());
};

TEST_F(Serving, AnImageAloneIsACompleteRequest) {
  const v1::EstimateDepthResponse reply = Must(client.Estimate(Request()));
  const cv::Mat1f depth = Must(FloatsOf(reply.depth()));
  EXPECT_EQ(depth.size(), cv::Size(640, 480));
  EXPECT_TRUE(cv::checkRange(depth, true, nullptr, 0.5, 10));
  EXPECT_EQ(reply.method(), Must(client.ModelInfo()).methods().rbegin()[0]);
  EXPECT_EQ(reply.model_version(), 1);
}

TEST_F(Serving, EveryReplyHasItsScaleAndPrometheusCountsIt) {
  v1::EstimateDepthRequest request = Request();
  EXPECT_EQ(Must(client.Estimate(request)).scale_reason(), v1::SCALE_REASON_UNKNOWN_LENS);
  request.set_same_camera(true);
  const v1::EstimateDepthResponse room = Must(client.Estimate(request));
  EXPECT_EQ(room.scale(), v1::SCALE_METRIC);
  EXPECT_EQ(room.scale_reason(), v1::SCALE_REASON_SAME_CAMERA);
  EXPECT_FALSE(room.has_uncertainty());
  const v1::EstimateDepthResponse noise =
      Must(client.Estimate(Request(Encoded(".png", Noise({640, 480}, CV_8UC3, 1)))));
  EXPECT_EQ(noise.scale(), v1::SCALE_RELATIVE);
  EXPECT_THAT(noise.scale_explanation(), HasSubstr("unlike"));
  EXPECT_EQ(server.Metric(R"(fathom_estimates_total{reason="unfamiliar_scene",scale="relative"})"),
            1);
}

TEST_F(Serving, EncodingsAgree) {
  v1::EstimateDepthRequest request = Request();
  const v1::EstimateDepthResponse floats = Must(client.Estimate(request));
  request.set_encoding(v1::ENCODING_PNG16);
  const cv::Mat1f millimetres = DecodePng(Must(client.Estimate(request)).depth());
  EXPECT_LT(LargestDifference(millimetres / 1000, Must(FloatsOf(floats.depth()))), 0.00051);
  request.set_png16_units_per_metre(60'000);
  EXPECT_THAT(Outcome(client.Estimate(request)), HasSubstr("OUT_OF_RANGE"));
  request.set_encoding(v1::ENCODING_PREVIEW);
  EXPECT_EQ(DecodePng(Must(client.Estimate(request)).depth()).type(), CV_8UC3);
  cv::Mat1f nearness;
  cv::normalize(1 / Must(FloatsOf(floats.depth())), nearness, 0, 1, cv::NORM_MINMAX);
  for (const auto& [encoding, white] :
       {std::pair(v1::ENCODING_GREY8, 255), {v1::ENCODING_GREY16, 65535}}) {
    request.set_encoding(encoding);
    const cv::Mat1f grey = DecodePng(Must(client.Estimate(request)).depth());
    EXPECT_LT(LargestDifference(grey, nearness * white), 0.55);
  }
}

TEST_F(Serving, ALargeReplyShrinksJustEnoughForAStockClient) {
  const Client stock(StockChannel(server), {});
  v1::EstimateDepthRequest request = Request(Encoded(".jpg", cv::Mat3b::zeros(3000, 4000)));
  const v1::EstimateDepthResponse reply = Must(stock.Estimate(request));
  EXPECT_GT(reply.ByteSizeLong(), 0.995 * (4 << 20));
  EXPECT_NEAR(Must(FloatsOf(reply.depth())).size().aspectRatio(), 4 / 3.0, 0.002);
  EXPECT_EQ(reply.image_width(), 4000);
  request.set_uncertainty(true);
  const v1::EstimateDepthResponse both = Must(stock.Estimate(request));
  EXPECT_EQ(Must(FloatsOf(both.uncertainty())).size(), Must(FloatsOf(both.depth())).size());
  EXPECT_GT(both.ByteSizeLong(), 0.995 * (4 << 20));
  request.set_uncertainty(false);
  request.set_encoding(v1::ENCODING_PNG16);
  request.set_png16_units_per_metre(6000);
  EXPECT_GT(Must(stock.Estimate(request)).depth().width(), 1400);
  request.set_full_size(true);
  EXPECT_EQ(DecodePng(Must(client.Estimate(request)).depth()).size(), cv::Size(4000, 3000));
}

TEST_F(Serving, BadRequestsNameTheCauseAndTheServerCarriesOn) {
  EXPECT_EQ(Outcome(client.Estimate({})), "INVALID_ARGUMENT: the image is empty");
  EXPECT_THAT(Outcome(client.Estimate(Request(Request().image().substr(0, 9000)))),
              HasSubstr("INVALID_ARGUMENT: damaged or truncated JPEG"));
  v1::EstimateDepthRequest request = Request();
  request.set_method(v1::METHOD_ACCURATE);
  EXPECT_THAT(Outcome(client.Estimate(request)), HasSubstr("FAILED_PRECONDITION"));
  request.set_method(static_cast<v1::Method>(77));
  EXPECT_THAT(Outcome(client.Estimate(request)),
              HasSubstr("INVALID_ARGUMENT: no method has the number 77"));
  request.set_method(v1::METHOD_FAST);
  request.set_quality(static_cast<v1::Quality>(4));
  EXPECT_THAT(Outcome(client.Estimate(request)),
              AllOf(HasSubstr("INVALID_ARGUMENT: no quality has the number 4"),
                    HasSubstr("QUALITY_LOW, QUALITY_MEDIUM, QUALITY_HIGH")));
  EXPECT_EQ(Version(), 1);
  EXPECT_EQ(server.Metric(R"(fathom_requests_total{code="INVALID_ARGUMENT",method="default"})"), 2);
  EXPECT_EQ(server.Metric("fathom_request_duration_seconds_count"), 6);
  EXPECT_EQ(server.Metric(R"(fathom_stage_duration_seconds_count{stage="decode"})"), 1);
  EXPECT_EQ(server.Metric("fathom_queue_depth"), 0);
}

TEST(ReadOptions, PassesOnTheQualityAndDefaultsToMedium) {
  v1::EstimateDepthRequest request;
  EXPECT_EQ(Must(ReadOptions(request, {})).quality, Quality::kMedium);
  request.set_quality(v1::QUALITY_HIGH);
  EXPECT_EQ(Must(ReadOptions(request, {})).quality, Quality::kHigh);
}

TEST_F(Serving, HasHealthAndReflectionAndGivesAwayNoPath) {
  EXPECT_TRUE(IsServing(server));
  const std::string list_services("\x3a\x00", 2);
  EXPECT_THAT(
      CallRaw(server, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", list_services),
      HasSubstr("fathom.v1.DepthService"));
  EXPECT_THAT(Must(client.ModelInfo()).manifest_json(),
              AllOf(HasSubstr("abs_rel"), Not(HasSubstr("/"))));
}

TEST_F(Serving, SwapsAndRollsBackUnderLoadWithoutAFailure) {
  std::atomic<int> failures = 0;
  const std::jthread load([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) failures += !client.Estimate(Request()).ok();
  });
  Must(Publish(Must(LoadVersion(models, 1)), models));
  EXPECT_TRUE(
      Eventually([&] { return Version() == 2 && server.Metric("fathom_model_version") == 2; }));
  fs::remove_all(models / "2");
  EXPECT_TRUE(Eventually([&] { return Version() == 1; }));
  EXPECT_EQ(failures, 0);
}

TEST_F(Serving, AHalfCopiedVersionIsRefusedUntilItIsWhole) {
  temp.Copy(models / "1/manifest.json", "partial/manifest.json");
  temp.Write("partial/model.bin", "FATHOMDB");
  fs::rename(temp / "partial", models / "5");
  EXPECT_TRUE(Eventually([&] { return server.Metric("fathom_model_load_failures_total") == 1; }));
  EXPECT_EQ(Version(), 1);
  temp.Write("models/5/model.bin", Must(ReadFile(models / "1/model.bin")));
  EXPECT_TRUE(Eventually([&] { return Version() == 5; }));
  EXPECT_THAT(server.ErrorsSoFar(), HasSubstr("model.bin: it has 8 bytes"));
}

TEST_F(Serving, APortInUseIsAnError) {
  const Finished second = Execute({"fathom-server", "--models", models, "--listen",
                                   server.address(), "--metrics", "127.0.0.1:0"});
  EXPECT_EQ(second.code, 1);
  EXPECT_THAT(second.err, HasSubstr("can't listen on " + server.address()));
}

TEST_F(Serving, StopsCleanlyOnSigterm) {
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait().code, 0);
}

TEST(Server, WaitsForItsFirstModel) {
  const TempDir temp;
  const ServerProcess server(temp / "models");
  const Client client = Client::Connect(server.address());
  EXPECT_FALSE(IsServing(server));
  EXPECT_THAT(Outcome(client.Estimate(Request())),
              HasSubstr("UNAVAILABLE: the server has no model"));
  temp.Copy(Rooms("models"), "models");
  EXPECT_TRUE(Eventually([&] { return IsServing(server); }));
  EXPECT_TRUE(client.Estimate(Request()).ok());
}

TEST(Server, SaysWhatIsWrongWithTheFolderOfModels) {
  const TempDir temp;
  const fs::path models = temp.Copy(Rooms("models"), "site/models");
  fs::create_directory(temp / "empty");
  fs::create_symlink(temp / "unmounted", temp / "link");
  for (const auto& [path, cause] : std::map<std::string, std::string>{
           {"sight/models/", (temp / "sight").string() + " does not exist"},
           {"site", "did you mean " + models.string() + "?"},
           {"link", "unmounted, which does not exist"},
           {"empty", "it is empty"}}) {
    EXPECT_THAT(ServerProcess(temp / path).ErrorsSoFar(), HasSubstr(cause));
  }
  for (const auto& [path, cause] :
       {std::pair("1", "is one version"), {"1/model.bin", "is a file"}}) {
    const Finished run = Execute({"fathom-server", "--models", models / path, "--listen",
                                  "127.0.0.1:0", "--metrics", "127.0.0.1:0"});
    EXPECT_EQ(run.code, 1);
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(Server, SameCameraIsTheDefaultForRequestsAndStreamsThatGiveNoLens) {
  const ServerProcess server(Rooms("models"), {"--same-camera"});
  const Client client = Client::Connect(server.address());
  v1::EstimateDepthRequest request = Request();
  EXPECT_EQ(Must(client.Estimate(request)).scale_reason(), v1::SCALE_REASON_SAME_CAMERA);
  EXPECT_EQ(Must(Streamed(client, {request.image()})).at(0).result().scale_reason(),
            v1::SCALE_REASON_SAME_CAMERA);
  request.set_fov_degrees(10);
  EXPECT_EQ(Must(client.Estimate(request)).scale_reason(), v1::SCALE_REASON_DISTANT_LENS);
  const ServerProcess off(Rooms("models"), {"--same-camera=false"});
  EXPECT_EQ(Must(Client::Connect(off.address()).Estimate(Request())).scale_reason(),
            v1::SCALE_REASON_UNKNOWN_LENS);
}

TEST(Server, LimitsAreFlags) {
  const ServerProcess server(Rooms("models"),
                             {"--max-megapixels", "0.3", "--max-request-mib", "1"});
  const Client client = Client::Connect(server.address());
  EXPECT_THAT(Outcome(client.Estimate(Request())),
              HasSubstr("INVALID_ARGUMENT: the image is 640x480, over the limit of 0.3"));
  EXPECT_THAT(Outcome(client.Estimate(Request(std::string(2 << 20, 'x')))),
              HasSubstr("RESOURCE_EXHAUSTED"));
}

TEST(Server, AFullQueueRefusesWithAHintThatTheClientFollows) {
  const ServerProcess server(Rooms("models"), {"--threads", "1", "--queue", "1"});
  const v1::EstimateDepthRequest slow = SlowRequest();
  const auto burst = [&](bool retry) {
    const Client client = Client::Connect(server.address(), {.retry_when_busy = retry});
    return Burst(client, slow, 12).Outcomes();
  };
  EXPECT_THAT(
      burst(false),
      AllOf(testing::Contains("OK"),
            testing::Contains(HasSubstr("RESOURCE_EXHAUSTED: the server's queue is full"))));
  EXPECT_THAT(burst(true), testing::Each("OK"));
}

TEST(Server, TheDocumentedServiceConfigRetriesAFullQueueWithBackOff) {
  const std::string page = Must(ReadFile(SourceFile("docs/api.md")));
  const size_t start = page.find('{', page.find("```json", page.find("## Retries")));
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(page.substr(start, page.find("```", start) - start));
  const ServerProcess server(Rooms("models"), {"--threads", "1", "--queue", "1"});
  const Client stock(
      grpc::CreateCustomChannel(server.address(), grpc::InsecureChannelCredentials(), arguments),
      {.retry_when_busy = false});
  const v1::EstimateDepthRequest slow = SlowRequest();
  // Only a fifth refusal in a row reaches the caller, and by then the hint has grown.
  const std::vector<std::string> outcomes = Burst(stock, slow, 6).Outcomes();
  EXPECT_THAT(outcomes, testing::Each(testing::AnyOf("OK", HasSubstr("retry in 3000 ms"))));
  EXPECT_GT(server.Metric(R"(fathom_requests_total{code="RESOURCE_EXHAUSTED",method="default"})"),
            std::ranges::count_if(outcomes, [](const std::string& text) { return text != "OK"; }));
}

}  // namespace
}  // namespace fathom
