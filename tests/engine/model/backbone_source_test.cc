#include "engine/model/backbone_source.h"

#include <atomic>
#include <latch>

#include <absl/strings/match.h>

#include "engine/base/checksums.h"
#include "tests/support/http.h"
#include "tests/support/random_backbone.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

class Hub : public testing::Test {
 protected:
  std::string Answer(const std::string& request) {
    ++requests;
    if (on_request) {
      if (std::string answer = on_request(request); !answer.empty()) return answer;
    }
    if (absl::StrContains(request, "/owner/net/resolve/abc/model.safetensors ")) {
      return "HTTP/1.0 302 Found\r\nLocation: " + blob + "\r\n\r\n";
    }
    return absl::StrContains(request, "/blob ") ? reply : "HTTP/1.0 404 Not Found\r\n\r\n";
  }

  // The Authorization header of the first request of a download from scratch.
  std::string AuthorizationSent() {
    std::vector<std::string> seen;
    on_request = [&](const std::string& request) {
      const size_t start = std::min(request.find("Authorization: "), request.size());
      seen.push_back(request.substr(start, request.find('\r', start) - start));
      return "HTTP/1.0 404 Not Found\r\n\r\n";
    };
    FetchFromHub(file, {}, {}).IgnoreError();
    on_request = nullptr;
    return seen.at(0);
  }

  const std::string weights = AsSafetensors(RandomDinov2());
  const std::string checksum = Sha256(weights);
  const HubFile file{"owner/net", "abc", static_cast<int64_t>(weights.size()), checksum};
  std::string reply = HttpServer::Ok(weights);
  std::string blob = "/blob";
  std::function<std::string(const std::string&)> on_request;  // Unless it is empty, it answers.
  std::atomic<int> requests = 0;
  const HttpServer hub{[this](const std::string& request) { return Answer(request); }};
  const TempDir cache;
  const Setting folder{"FATHOM_CACHE", cache.path()};
  const Setting endpoint{"HF_ENDPOINT", hub.url() + "/"};
  const Setting direct{"no_proxy", "*"};
  // The settings of whoever runs the tests must not reach the mock.
  const TempDir home;
  const Setting caches{"XDG_CACHE_HOME", home.path()};
  const std::array<Setting, 6> unset{{{"HF_HOME", ""},
                                      {"HF_HUB_CACHE", ""},
                                      {"HF_TOKEN", ""},
                                      {"HF_TOKEN_PATH", ""},
                                      {"HF_HUB_OFFLINE", ""},
                                      {"HF_HUB_DISABLE_IMPLICIT_TOKEN", ""}}};
};

TEST_F(Hub, WeightsAreDownloadedOnceWithProgress) {
  int64_t arrived = 0;
  const BackboneWeights first =
      Must(FetchBackbone(file, [&](int64_t done, int64_t) { arrived = done; }));
  EXPECT_EQ(arrived, weights.size());
  EXPECT_EQ(Must(FetchBackbone(file, {})).blocks[3][kMlpDown].weights,
            first.blocks[3][kMlpDown].weights);
  EXPECT_EQ(requests, 2);
}

TEST_F(Hub, ADamagedCacheIsReplaced) {
  Must(FetchBackbone(file, {}));
  Must(WriteFile(ListFiles(cache.path()).files.back(), "x"));
  Must(FetchBackbone(file, {}));
  Must(FetchBackbone(file, {}));
  EXPECT_EQ(requests, 4);
}

TEST_F(Hub, AFailureSaysWhatToDoAndLeavesNothing) {
  const std::string whole = reply;
  for (const auto& [bad, cause] :
       std::map<std::string, std::string>{{whole.substr(0, 9000), "bytes missing"},
                                          {HttpServer::Ok("<html>"), "wrong checksum"},
                                          {HttpServer::Ok(weights + "more"), "too long"},
                                          {"HTTP/1.0 403 Forbidden\r\n\r\n", "403"}}) {
    reply = bad;
    EXPECT_THAT(Outcome(FetchBackbone(file, {}, {.max_seconds_without_progress = 1})),
                AllOf(HasSubstr("UNAVAILABLE"), HasSubstr(cause), HasSubstr("--backbone")));
    EXPECT_TRUE(fs::is_empty(cache.path()));
  }
}

TEST_F(Hub, ABusyHubAndABrokenTransferAreTriedAgainButARefusalIsNot) {
  on_request = [&](const std::string&) -> std::string {
    if (requests == 1) return "HTTP/1.0 503 Service Unavailable\r\n\r\n";
    return requests == 2 ? reply.substr(0, 9000) : "";
  };
  EXPECT_TRUE(Must(FetchFromHub(file, {}, {})) == weights);
  EXPECT_EQ(requests, 4);
  for (const std::string refusal : {"404 Not Found", "429 Busy\r\nRetry-After: 3600"}) {
    requests = 0;
    on_request = [&](const std::string&) { return "HTTP/1.0 " + refusal + "\r\n\r\n"; };
    EXPECT_THAT(Outcome(FetchFromHub(file, {}, {})), HasSubstr(refusal.substr(0, 3)));
    EXPECT_EQ(requests, 1);
  }
}

TEST_F(Hub, AStalledTransferEndsAtAStopOrAtItsLimit) {
  std::stop_source stop;
  std::latch release(1);
  const HttpServer silent([&](const std::string&) {
    stop.request_stop();
    release.wait();
    return "";
  });
  const Setting elsewhere("HF_ENDPOINT", silent.url());
  EXPECT_THAT(Outcome(FetchBackbone(file, {}, {.stop = stop.get_token()})),
              HasSubstr("told to stop"));
  EXPECT_THAT(Outcome(FetchBackbone(file, {}, {.max_seconds_without_progress = 0.1})),
              HasSubstr("stalled"));
  release.count_down();
}

TEST_F(Hub, TheTokenComesFromWhereTheHubsClientKeepsIt) {
  EXPECT_EQ(AuthorizationSent(), "");
  home.Write("huggingface/token", "hf_stored\n");
  EXPECT_EQ(AuthorizationSent(), "Authorization: Bearer hf_stored");
  const Setting user("HOME", home.path());
  const Setting hub_home("HF_HOME", "~/moved");
  home.Write("moved/token", "\xef\xbb\xbfhf_moved\r\n");
  EXPECT_EQ(AuthorizationSent(), "Authorization: Bearer hf_moved");
  const Setting path("HF_TOKEN_PATH", home.Write("secret", "hf_path"));
  EXPECT_EQ(AuthorizationSent(), "Authorization: Bearer hf_path");
  const Setting token("HF_TOKEN", " hf_given\n");
  EXPECT_EQ(AuthorizationSent(), "Authorization: Bearer hf_given");
  const Setting anonymous("HF_HUB_DISABLE_IMPLICIT_TOKEN", "yes");
  EXPECT_EQ(AuthorizationSent(), "");
}

TEST_F(Hub, TheTokenReachesNoOtherServerAndNoMessage) {
  const Setting token("HF_TOKEN", "hf_secret");
  const HttpServer mirror([&](const std::string& request) {
    EXPECT_THAT(request, Not(HasSubstr("hf_secret")));
    return reply;
  });
  blob = mirror.url() + "/blob";
  on_request = [](const std::string& request) {
    return absl::StrContains(request, "hf_secret") ? "" : "HTTP/1.0 401 Unauthorized\r\n\r\n";
  };
  EXPECT_EQ(Outcome(FetchFromHub(file, {}, {})), "OK");
  const Setting wrong("HF_TOKEN", "hf_wrong");
  EXPECT_THAT(Outcome(FetchBackbone(file, {})),
              AllOf(HasSubstr("401"), HasSubstr("HF_TOKEN"), Not(HasSubstr("hf_wrong"))));
}

TEST_F(Hub, AnExpiredTokenDoesNotBarAPublicFile) {
  const Setting token("HF_TOKEN", "hf_expired");
  on_request = [](const std::string& request) {
    return absl::StrContains(request, "hf_expired") ? "HTTP/1.0 401 Unauthorized\r\n\r\n" : "";
  };
  EXPECT_EQ(Outcome(FetchBackbone(file, {})), "OK");
}

TEST_F(Hub, OfflineOnlyTheCachesAreRead) {
  const Setting offline("HF_HUB_OFFLINE", "On");
  EXPECT_THAT(Outcome(FetchBackbone(file, {})), HasSubstr("HF_HUB_OFFLINE is set"));
  const fs::path snapshot = "huggingface/hub/models--owner--net/snapshots/abc/model.safetensors";
  home.Write(snapshot, "damaged");
  EXPECT_THAT(Outcome(FetchBackbone(file, {})), HasSubstr("HF_HUB_OFFLINE is set"));
  home.Write(snapshot, weights);
  EXPECT_EQ(Outcome(FetchBackbone(file, {})), "OK");
  EXPECT_EQ(requests, 0);
}

TEST_F(Hub, ADownloadJoinsTheHubsCacheOnlyWhereThatIsChosen) {
  const Setting online("HF_HUB_OFFLINE", "0");
  Must(FetchFromHub(file, {}, {}));
  EXPECT_TRUE(fs::is_empty(home.path()));
  const Setting hub_home("HF_HOME", home.path());
  Must(FetchFromHub(file, {}, {}));
  EXPECT_TRUE(Must(ReadFile(home / "hub/models--owner--net/snapshots/abc/model.safetensors")) ==
              weights);
  Must(FetchFromHub(file, {}, {}));
  EXPECT_EQ(requests, 4);
}

TEST_F(Hub, AProxyIsUsed) {
  const HttpServer refusing([](const std::string&) { return "HTTP/1.0 403 Forbidden\r\n\r\n"; });
  const Setting elsewhere("HF_ENDPOINT", refusing.url());
  const Setting no_exceptions("no_proxy", "none");
  const Setting proxy("http_proxy", hub.url());
  EXPECT_EQ(Outcome(FetchBackbone(file, {})), "OK");
}

TEST_F(Hub, ANameIsKnownInAnyCaseAndAMismatchWithItsPinIsExplained) {
  for (const auto& [name, index] : {std::pair{"DINOv2-Base", 1},
                                    {"facebook/dinov2-base", 1},
                                    {"depth-anything-v2-small-hf", 2}}) {
    const HubFile& pin = kNamedBackbones[index];
    on_request = [&](const std::string& request) {
      EXPECT_THAT(request, HasSubstr(absl::StrCat(pin.repository, "/resolve/", pin.revision)));
      return HttpServer::Ok("other weights");
    };
    EXPECT_THAT(Outcome(OpenBackbone(name)), AllOf(HasSubstr("not the file that this release pins"),
                                                   HasSubstr("--backbone the folder")));
  }
}

TEST_F(Hub, APathNeedsNoDownload) {
  const fs::path path = cache.Write("net/model.safetensors", weights);
  EXPECT_EQ(Must(OpenBackbone(path))->weights().source(), checksum);
  EXPECT_EQ(Must(OpenBackbone(path.parent_path()))->weights().source(), checksum);
  EXPECT_EQ(Must(OpenBackbone("None")), nullptr);
  EXPECT_THAT(Outcome(OpenBackbone("dinov9")),
              AllOf(HasSubstr("is not facebook/dinov2-small, "), HasSubstr("none, or a file")));
  EXPECT_EQ(requests, 0);
}

}  // namespace
}  // namespace fathom
