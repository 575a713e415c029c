// A server on the starter model, while the hub that has its backbone fails.
#include <atomic>
#include <csignal>
#include <latch>

#include <absl/strings/match.h>

#include "engine/base/checksums.h"
#include "engine/model/backbone_source.h"
#include "engine/stages/backbone/convert.h"
#include "starter/starter.h"
#include "tests/server/calls.h"
#include "tests/support/http.h"
#include "tests/support/random_backbone.h"

namespace fathom {
namespace {

// The hub refuses its first `refusals` requests, and then stalls until the test ends.
class FailingHub : public testing::Test {
 protected:
  ~FailingHub() override { end.count_down(); }

  bool Stalls() const {
    return Eventually([&] { return requests > refusals; });
  }

  std::atomic<int> refusals = 0;
  std::atomic<int> requests = 0;
  std::latch end{1};
  const HttpServer hub{[this](const std::string&) {
    if (++requests > refusals) end.wait();
    return "HTTP/1.0 403 Forbidden\r\n\r\n";
  }};
  const TempDir temp;
  const Setting cache{"FATHOM_CACHE", temp / "cache"};
  const Setting hub_cache{"HF_HUB_CACHE", temp / "hub"};
  const Setting endpoint{"HF_ENDPOINT", hub.url()};
  const Setting online{"HF_HUB_OFFLINE", "0"};
  const Setting anonymous{"HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"};
  const Setting direct{"no_proxy", "*"};
};

TEST_F(FailingHub, SigtermEndsTheFirstDownload) {
  Process server({"fathom-server", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"});
  ASSERT_TRUE(Stalls());
  server.Signal(SIGTERM);
  const Finished stopped = server.Wait();
  EXPECT_EQ(stopped.code, 0);
  EXPECT_THAT(stopped.err, HasSubstr("told to stop"));
}

TEST_F(FailingHub, RequestsTokensAndSigtermDoNotWaitForALoad) {
  refusals = 1;
  const Setting patience("HF_HUB_DOWNLOAD_TIMEOUT", "3600");
  ServerProcess server("", {"--token-file", temp.Write("tokens", "old")});
  ASSERT_TRUE(Stalls());
  temp.Write("tokens", "new");
  const Client client = Client::Connect(server.address(), {.bearer_token = "new"});
  ASSERT_TRUE(Eventually([&] { return client.ModelInfo().ok(); }));
  EXPECT_EQ(Must(client.Estimate(Request())).method(), v1::METHOD_FAST);
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait().code, 0);
}

TEST_F(FailingHub, AServerOnFastTakesUpAccurateOnceItsBackboneIsToBeHad) {
  refusals = 1000;
  const ServerProcess server("");
  const Client client = Client::Connect(server.address());
  EXPECT_EQ(Must(client.Estimate(Request())).method(), v1::METHOD_FAST);
  ASSERT_TRUE(Eventually([&] { return requests > 1; }));
  // Only the real file would pass the download's checksum, so a stand-in goes into the cache.
  BackboneWeights weights = Must(ConvertDinov2(AsSafetensors(RandomDinov2(384))));
  weights.source_sha256.assign(kDefaultBackbone.sha256.begin(), kDefaultBackbone.sha256.end());
  const std::string adapters = Sha256(StarterAdapters().bytes);
  weights.adapters_sha256.assign(adapters.begin(), adapters.end());
  CacheBackbone(weights);
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(server.ErrorsSoFar(), "`accurate`"); }));
  EXPECT_EQ(Must(client.Estimate(Request())).method(), v1::METHOD_ACCURATE);
}

}  // namespace
}  // namespace fathom
