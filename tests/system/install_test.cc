// An installation outside the checkout, and the examples built against it.
#include <opencv2/imgcodecs.hpp>

#include "tests/support/process.h"

namespace fathom {
namespace {

Finished Tool(std::vector<std::string> command) {
  command.insert(command.begin(), "/usr/bin/env");
  return MustExecute(command);
}

TEST(Installed, ProgramsAndEveryExampleEstimateWithTheStarter) {
  const TempDir temp;
  const Setting cache("FATHOM_CACHE", temp / "cache");
  const Setting hub_cache("HF_HUB_CACHE", temp / "hub");
  const Setting endpoint("HF_ENDPOINT", "nowhere://hub");
  const Setting no_proxy("no_proxy", "127.0.0.1");
  Tool({"cmake", "--install", Program(".."), "--prefix", temp / "a prefix"});
  const fs::path fathom = temp / "a prefix/bin/fathom";
  EXPECT_EQ(Tool({"-i", "FATHOM_CACHE=" + (temp / "cache").string(), fathom, "estimate",
                  RoomPhoto(), "--out", temp / "out", "--backbone", "none", "--json"})
                .JsonLines()
                .at(0)["model_version"],
            0);

  Tool({"-u", "CMAKE_PREFIX_PATH", "cmake", "-G", "Ninja", "-S",
        temp.Copy(SourceFile("examples"), "examples"), "-B", temp / "build",
        "-DCMAKE_CXX_COMPILER=g++", "-DCMAKE_PREFIX_PATH=" + (temp / "a prefix").string()});
  Tool({"cmake", "--build", temp / "build"});
  EXPECT_THAT(ListFiles(temp / "a prefix/include").files, testing::SizeIs(testing::Le(26)));
  EXPECT_THAT(Tool({"readelf", "--dynamic", "--symbols", "--wide", temp / "build/remote"}).out,
              AllOf(Not(HasSubstr("libheif")), Not(HasSubstr("EstimateFrame"))));
  const ServerProcess server("");
  const std::string remote =
      MustExecute({temp / "build/remote", server.address(), RoomPhoto()}).out;
  EXPECT_THAT(remote, testing::MatchesRegex("[0-9.]+ m at the centre, (metric|relative)\n"));
  EXPECT_NEAR(std::stod(MustExecute({temp / "build/embedded", RoomPhoto()}).out), std::stod(remote),
              0.1);
  EXPECT_EQ(Tool({"python", temp / "examples/depth.py", server.address(), RoomPhoto()}).out,
            remote);
  const fs::path preview = temp.Write(
      "a.png", Tool({SourceFile("examples/grpcurl.sh"), server.address(), RoomPhoto()}).out);
  EXPECT_EQ(cv::imread(preview).size(), cv::Size(640, 480));
}

TEST(Programs, HaveAnExampleInTheirHelpAndOneVersion) {
  const std::string recipe = Must(ReadFile(SourceFile("deploy/conda/recipe.yaml")));
  for (const std::string program : {"fathom", "fathom-server", "fathom-train", "fathom-rooms"}) {
    EXPECT_THAT(MustExecute({program, "--help"}).out, HasSubstr("Example: " + program));
    EXPECT_THAT(recipe, HasSubstr("version:" +
                                  MustExecute({program, "--version"}).out.substr(program.size())));
  }
  for (const std::string command : {"estimate", "stereo", "eval", "load", "info", "health"}) {
    EXPECT_THAT(MustExecute({"fathom", command, "--help"}).out,
                HasSubstr("Example: fathom " + command));
  }
}

}  // namespace
}  // namespace fathom
