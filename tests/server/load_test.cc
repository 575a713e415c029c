// A server under more load than it can take, under swaps, and among replicas.
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>
#include <thread>

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <grpcpp/grpcpp.h>

#include "engine/model/format.h"
#include "engine/model/store.h"
#include "tests/server/calls.h"
#include "tests/support/editable_model.h"
#include "tests/support/http.h"

namespace fathom {
namespace {

using std::chrono_literals::operator""ms;
using testing::Contains;
using testing::Each;

constexpr const char* kDecodes = R"(fathom_stage_duration_seconds_count{stage="decode"})";

int Threads(const Process& process) {
  return std::distance(fs::directory_iterator(absl::StrCat("/proc/", process.pid(), "/task")), {});
}

class OneWorker : public testing::Test {
 protected:
  bool Queued(int least) const {
    return Eventually([&] { return server.Metric("fathom_queue_depth") >= least; });
  }

  ServerProcess server{
      Rooms("models"),
      {"--threads", "1", "--queue", "24", "--memory-mib", "8000", "--drain-seconds", "0.5"}};
  const Client client = Client::Connect(server.address(), {.retry_when_busy = false});
  const v1::EstimateDepthRequest slow = SlowRequest();
};

TEST_F(OneWorker, HealthAnswersAndThreadsStayFewWhileTheQueueIsFull) {
  const int idle = Threads(server);
  Burst burst(client, slow, 60);
  ASSERT_TRUE(Queued(15));
  EXPECT_TRUE(client.Ready().ok());
  EXPECT_GT(server.Metric("fathom_queue_depth"), 0);
  EXPECT_LE(Threads(server), idle + 8);
  EXPECT_THAT(burst.Outcomes(), AllOf(Contains("OK"), Contains(HasSubstr("queue is full"))));
}

TEST_F(OneWorker, ExpiredAndCancelledRequestsCostNoWork) {
  Burst burst(client, slow, 22);
  ASSERT_TRUE(Queued(15));
  const v1::EstimateDepthRequest request = Request();
  EXPECT_THAT(Outcome(Client::Connect(server.address(), {100ms}).Estimate(request)),
              HasSubstr("DEADLINE_EXCEEDED"));
  const auto stub = v1::DepthService::NewStub(StockChannel(server));
  grpc::ClientContext context;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(100ms);
    context.TryCancel();
  });
  v1::EstimateDepthResponse reply;
  EXPECT_EQ(stub->EstimateDepth(&context, request, &reply).error_code(), grpc::CANCELLED);
  EXPECT_THAT(burst.Outcomes(), Each("OK"));
  Must(client.Estimate(request));  // The one worker has now been through the whole queue.
  EXPECT_EQ(server.Metric(kDecodes), 23);
  EXPECT_TRUE(Eventually([&] { return server.Metric("fathom_admitted_bytes") == 0; }));
}

TEST_F(OneWorker, SigtermMakesItUnreadyThenFinishesWhatItAccepted) {
  Burst burst(client, slow, 20);
  ASSERT_TRUE(Queued(10));
  server.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return client.Ready().message() == "alive, but not ready"; }));
  EXPECT_THAT(burst.Outcomes(), Each("OK"));
  EXPECT_EQ(server.Wait().code, 0);
}

TEST_F(OneWorker, ClientsThatStallHoldNoWorker) {
  const int silent = ConnectTo(std::stoi(server.address().substr(server.address().find(':') + 1)));
  send(silent, "PRI * HTTP/2.0\r\n", 16, MSG_NOSIGNAL);
  const TempDir temp;
  const Process frozen({"fathom", "load", temp.Write("a.png", slow.image()), "--server",
                        server.address(), "--concurrency", "8"});
  ASSERT_TRUE(Queued(6));
  frozen.Signal(SIGSTOP);
  Must(client.Estimate(Request()));
  // It has replies that it has not read.
  EXPECT_TRUE(Eventually([&] { return server.Metric("fathom_admitted_bytes") > 4e6; }));
  frozen.Signal(SIGKILL);
  EXPECT_TRUE(Eventually([&] { return server.Metric("fathom_admitted_bytes") == 0; }));
  close(silent);
}

TEST_F(OneWorker, HeadersAreReadOnlyAfterAdmission) {
  const std::string broken_heic(
      "\0\0\0\x10"
      "ftypheic\0\0\0\0",
      16);
  std::string huge_bmp = Encoded(".bmp", cv::Mat3b::zeros(1, 1));
  huge_bmp[20] = huge_bmp[24] = 1;
  EXPECT_THAT(Outcome(client.Estimate(Request(huge_bmp))), HasSubstr("over the limit"));
  EXPECT_THAT(Outcome(client.Estimate(Request(broken_heic))), HasSubstr("INVALID_ARGUMENT"));
  EXPECT_THAT(Outcome(Streamed(client, {huge_bmp})), HasSubstr("frame 0: the image is"));
  EXPECT_EQ(server.Metric("fathom_queue_duration_seconds_count"), 3);
}

TEST(Memory, FilesThatWaitAreRefusedOverTheirShare) {
  const ServerProcess server(Rooms("models"), {"--threads", "1", "--memory-mib", "4"});
  const Client client = Client::Connect(server.address(), {.retry_when_busy = false});
  const v1::EstimateDepthRequest padded = Request(SlowRequest().image() + std::string(400'000, 0));
  EXPECT_THAT(Burst(client, padded, 12).Outcomes(),
              AllOf(Contains("OK"), Contains(HasSubstr("memory for requests is full"))));
}

TEST(Memory, RequestsOverTheBudgetAndSmallOnesAllGetTheirTurn) {
  const ServerProcess server(Rooms("models"), {"--threads", "2", "--memory-mib", "64"});
  const Client client = Client::Connect(server.address(), {.retry_when_busy = false});
  const v1::EstimateDepthRequest small = Request();
  const std::jthread steady_load([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) ASSERT_THAT(Burst(client, small, 3).Outcomes(), Each("OK"));
  });
  const v1::EstimateDepthRequest large = SlowRequest();
  EXPECT_THAT(Burst(client, large, 4).Outcomes(), Each("OK"));
}

TEST(Workers, FollowTheCgroupsQuota) {
  const std::vector<std::string> isolated = {"/usr/bin/env", "unshare", "--map-root-user",
                                             "--mount",      "sh",      "-ec"};
  const auto run = [&](const std::string& script) {
    std::vector<std::string> command = isolated;
    command.insert(command.end(),
                   {"mount -t tmpfs none /sys/fs/cgroup; " + script, Program("fathom-server")});
    return Execute(command);
  };
  if (run("true").code != 0) GTEST_SKIP() << "mount namespaces are not allowed here";
  EXPECT_THAT(run("echo 100000 100000 > /sys/fs/cgroup/cpu.max; $0 --help").out,
              testing::ContainsRegex("--threads [A-Z:]* *\\[1\\]"));
}

// Each version has depth of its own, so a reply that mixed two would match neither.
TEST(Swaps, AHundredUnderLoadFailNoRequestAndMixNoVersions) {
  const TempDir temp;
  const EditableModel model{Must(LoadVersion(Rooms("models"), 1))};
  Must(Publish(model, temp / "models"));
  for (CoarseDepth& depth : model->coarse_depths) {
    for (int16_t& level : depth.levels) level -= 500;
  }
  model->stack.fast_combiner.layers[2].bias[0] += 0.1f;
  Must(Publish(model, temp / "spare"));
  const ServerProcess server(temp / "models", {"--poll-seconds", "0.01"});
  const Client client = Client::Connect(server.address());
  const v1::EstimateDepthRequest request = Request();
  std::map<int64_t, std::set<size_t>> depths_of_version;
  std::atomic<int64_t> served = 0;
  std::jthread load([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Client::Reply reply = client.Estimate(request);
      ASSERT_EQ(Outcome(reply), "OK");
      depths_of_version[reply->model_version()].insert(
          std::hash<std::string>()(reply->depth().data()));
      served = reply->model_version();
    }
  });
  for (int swap = 0; swap < 100; ++swap) {
    swap % 2 == 0 ? fs::rename(temp / "spare/1", temp / "models/2")
                  : fs::rename(temp / "models/2", temp / "spare/1");
    ASSERT_TRUE(Eventually([&] { return served == 2 - swap % 2; }));
  }
  load = {};
  EXPECT_THAT(depths_of_version, Each(testing::Pair(testing::_, testing::SizeIs(1))));
  EXPECT_NE(depths_of_version[1], depths_of_version[2]);
}

TEST(Swaps, NothingDoneToTheFilesStopsTheVersionInMemory) {
  const TempDir temp;
  const fs::path models = temp.Copy(Rooms("models"), "models");
  fs::last_write_time(models / "1/manifest.json",
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  const ServerProcess server(models);
  const Client client = Client::Connect(server.address());
  EXPECT_NEAR(server.Metric("fathom_model_age_seconds"), 3700, 101);
  const auto refusals_reach = [&](int count) {
    return Eventually([&] { return server.Metric("fathom_model_load_failures_total") >= count; });
  };
  const EditableModel useless{Must(LoadVersion(models, 1))};
  useless->CalibrationOf(Method::kFast).zoom_response = NAN;
  Must(Publish(useless, models));
  EXPECT_TRUE(refusals_reach(1));
  temp.Write("models/3/manifest.json", R"({"format_version": 99})");
  fs::resize_file(models / "1/model.bin", 100);
  EXPECT_TRUE(refusals_reach(3));
  EXPECT_TRUE(Eventually([&] { return absl::StrContains(server.ErrorsSoFar(), "has 100 bytes"); }));
  EXPECT_THAT(server.ErrorsSoFar(),
              AllOf(HasSubstr("gives no finite depth"), HasSubstr("upgrade Fathom")));
  fs::remove_all(models);
  EXPECT_EQ(Must(client.Estimate(Request())).model_version(), 1);
}

TEST(Replicas, ShareTheLoadAndSurviveAKillAStopAndASwap) {
  const TempDir temp;
  const fs::path models = temp.Copy(Rooms("models"), "models");
  const std::vector<std::string> flags = {"--threads", "1", "--max-connection-seconds", "0.3"};
  std::array<ServerProcess, 3> servers = {
      ServerProcess(models, flags), ServerProcess(models, flags), ServerProcess(models, flags)};
  const Client client = Client::Connect(absl::StrJoin(
      servers, ",",
      [](std::string* out, const ServerProcess& server) { *out += server.address(); }));
  // Over the size up to which gRPC would retry by default.
  const v1::EstimateDepthRequest request = Request(Encoded(".png", Noise({640, 480}, CV_8UC3, 1)));
  std::atomic<int64_t> served = 0;
  std::array<std::jthread, 4> callers;
  for (std::jthread& caller : callers) {
    caller = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const Client::Reply reply = client.Estimate(request);
        ASSERT_EQ(Outcome(reply), "OK");
        served = reply->model_version();
      }
    });
  }
  for (const ServerProcess& server : servers)
    EXPECT_TRUE(Eventually([&] { return server.Metric(kDecodes) > 30; }));
  servers[0].Signal(SIGKILL);
  Must(Publish(Must(LoadVersion(models, 1)), models));
  EXPECT_TRUE(Eventually([&] { return served == 2; }));
  servers[1].Signal(SIGTERM);
  EXPECT_EQ(servers[1].Wait().code, 0);
  const double so_far = servers[2].Metric(kDecodes);
  EXPECT_TRUE(Eventually([&] { return servers[2].Metric(kDecodes) > so_far + 30; }));
}

}  // namespace
}  // namespace fathom
