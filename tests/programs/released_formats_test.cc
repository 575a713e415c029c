// A model that any release has stored must open in this one, and score as it did.
#include "engine/base/environment.h"
#include "tests/support/process.h"

namespace fathom {
namespace {

using nlohmann::json;

// `released` maps each method to the AbsRel that the release gave.
void ExpectScores(const ServerProcess& server, const fs::path& dataset, const json& released,
                  bool eigen_crop = false) {
  EXPECT_EQ(released.size(), 4);
  for (const auto& [method, abs_rel] : released.items()) {
    std::vector<std::string> command = {"fathom",         "eval",     dataset, "--server",
                                        server.address(), "--method", method,  "--json"};
    if (eigen_crop) command.emplace_back("--eigen-crop");
    EXPECT_LE(MustExecute(command).JsonLines().at(0)["abs_rel"],
              1.03 * abs_rel.get<double>() + 0.002)
        << dataset << " by " << method;
  }
}

TEST(Format1, AModelOfRenderedRoomsScoresAsItDidAndIsLeftUnchanged) {
  const TempDir store;
  MustExecute({"/usr/bin/env", "cmake", "-E", "chdir", store.path(), "cmake", "-E", "tar", "xf",
               SourceFile("tests/data/format-1.tar.xz")});
  const std::string stored = Must(ReadFile(store / "1/model.bin"));
  const json released = json::parse(Must(ReadFile(SourceFile("tests/data/format-1.json"))));
  const ServerProcess server(store.path());
  for (const char* set : {"revisit", "new"}) ExpectScores(server, Rooms(set), released.at(set));
  EXPECT_TRUE(Must(ReadFile(store / "1/model.bin")) == stored);
}

TEST(Format1, AModelOfRealDataScoresAsItDid) {
  const std::optional<std::string> folder = Environment("FATHOM_DATA");
  if (!folder) GTEST_SKIP() << "FATHOM_DATA is not set";
  const fs::path data = *folder;
  const fs::path store = data / "../models/format-1";
  const json released = json::parse(Must(ReadFile(store / "scores.json")));
  const ServerProcess server(store);
  ExpectScores(server, data / "tum/val", released.at("tum/val"));
  ExpectScores(server, data / "nyu/val", released.at("nyu/val"), /*eigen_crop=*/true);
}

}  // namespace
}  // namespace fathom
