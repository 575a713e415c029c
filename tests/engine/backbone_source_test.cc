#include "engine/model/backbone_source.h"

#include <atomic>

#include <absl/strings/match.h>

#include "engine/base/checksums.h"
#include "tests/support/http.h"
#include "tests/support/random_backbone.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

class Hub : public testing::Test {
 protected:
  std::string Answer(const std::string& line) {
    ++requests;
    if (absl::StrContains(line, "/owner/net/resolve/abc/model.safetensors ")) {
      return "HTTP/1.0 302 Found\r\nLocation: /blob\r\n\r\n";
    }
    return absl::StrContains(line, "/blob ") ? reply : "HTTP/1.0 404 Not Found\r\n\r\n";
  }

  const std::string weights = AsSafetensors(RandomDinov2());
  const std::string checksum = Sha256(weights);
  const HubFile file{"owner/net", "abc", static_cast<int64_t>(weights.size()), checksum};
  std::string reply = HttpServer::Ok(weights);
  std::atomic<int> requests = 0;
  const HttpServer hub{[this](const std::string& line) { return Answer(line); }};
  const TempDir cache;
  const Setting folder{"FATHOM_CACHE", cache.path()};
  const Setting endpoint{"HF_ENDPOINT", hub.url() + "/"};
  const Setting direct{"no_proxy", "*"};
};

TEST_F(Hub, WeightsAreDownloadedOnceWithProgress) {
  int64_t arrived = 0;
  const BackboneWeights first =
      Must(FetchBackbone(file, [&](int64_t done, int64_t) { arrived = done; }));
  EXPECT_EQ(arrived, weights.size());
  EXPECT_EQ(Must(FetchBackbone(file, {})).blocks[3][kContract].weights,
            first.blocks[3][kContract].weights);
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
    EXPECT_THAT(Outcome(FetchBackbone(file, {})),
                AllOf(HasSubstr("UNAVAILABLE"), HasSubstr(cause), HasSubstr("--backbone")));
    EXPECT_TRUE(fs::is_empty(cache.path()));
  }
}

TEST_F(Hub, AProxyIsUsed) {
  const HttpServer refusing([](const std::string&) { return "HTTP/1.0 403 Forbidden\r\n\r\n"; });
  const Setting elsewhere("HF_ENDPOINT", refusing.url());
  const Setting no_exceptions("no_proxy", "none");
  const Setting proxy("http_proxy", hub.url());
  EXPECT_EQ(Outcome(FetchBackbone(file, {})), "OK");
}

TEST_F(Hub, APathNeedsNoDownload) {
  const fs::path path = cache.Write("net/model.safetensors", weights);
  EXPECT_EQ(Must(OpenBackbone(path))->weights().source(), checksum);
  EXPECT_EQ(Must(OpenBackbone(path.parent_path()))->weights().source(), checksum);
  EXPECT_EQ(Must(OpenBackbone("None")), nullptr);
  EXPECT_THAT(Outcome(OpenBackbone("dinov9")),
              HasSubstr("is not facebook/dinov2-small, none, or a file"));
  EXPECT_EQ(requests, 0);
}

}  // namespace
}  // namespace fathom
