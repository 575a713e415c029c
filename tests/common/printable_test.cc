#include "common/printable.h"

#include <absl/strings/escaping.h>

#include "tests/support/process.h"

namespace fathom {
namespace {

TEST(Printable, KeepsTextAndSpellsOutTheRest) {
  EXPECT_EQ(Printable("café 深度 🙂\\"), "café 深度 🙂\\");
  EXPECT_EQ(Printable("\x1b[2J\n\x7f\xc2\x9b"), R"(\x1b[2J\x0a\x7f\xc2\x9b)");
  EXPECT_EQ(PrintableLines("a\r\nb\xe9"), "a\\x0d\nb\\xe9");
}

TEST(Printable, AgreesWithTheJsonLibraryOnWhatIsUtf8) {
  constexpr std::string_view kBytes =
      "a\x1b\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xf0\xf4\xf5\xff";
  const auto parse = [](const std::string& json) {
    return nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
  };
  cv::RNG random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text(random.uniform(0, 5), ' ');
    for (char& byte : text) byte = kBytes[random(kBytes.size())];
    const std::string json = PrintableJson('"' + text + '"');
    ASSERT_EQ(parse(json) == text, IsUtf8(text)) << absl::CEscape(text);
    ASSERT_TRUE(IsUtf8(Printable(text))) << absl::CEscape(text);
  }
}

TEST(Printable, NoProgramPassesOnTheBytesOfAStrangeName) {
  const TempDir temp;
  const std::string name = "\x1b[31m\xc2\x9b\xe9";
  const fs::path set = temp / name;
  const fs::path photo = temp.Copy(RoomPhoto(), name + "/rgb/" + name + ".jpg");
  temp.Copy(Rooms("new/depth/room00500_000.png"), name + "/depth/" + name + ".png");
  temp.Write(name + "/rgb/bad" + name + ".jpg", "text");
  const std::string models = temp / ("models" + name);
  const std::string out = temp / ("out" + name);
  const auto expect_plain = [](const std::string& text) {
    EXPECT_THAT(text, HasSubstr("[31m"));
    EXPECT_EQ(text, PrintableLines(text));
  };
  for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
           {"fathom-train", set, "--out", models},
           {"fathom", "estimate", set / "rgb", "--out", out, "--models", models},
           {"fathom", "stereo", photo, "--out", out + ".png", "--models", models},
           {"fathom", "eval", set, "--report", temp / "report.html", "--models", models},
           {"fathom-rooms", "--out", out, name}}) {
    const Finished run = Execute(command);
    expect_plain(run.out + run.err);
  }
  expect_plain(Must(ReadFile(temp / "report.html")));

  const nlohmann::json line =
      MustExecute({"fathom", "estimate", photo, "--out", out, "--models", models, "--json"})
          .JsonLines()
          .at(0);
  EXPECT_EQ(line["image"], Printable(photo.string()));
  EXPECT_EQ(line["files"]["npy_base64"], absl::Base64Escape(out + "/" + name + ".npy"));

  temp.Write("models" + name + "/2/manifest.json", "{");
  expect_plain(ServerProcess(models).ErrorsSoFar());
}

}  // namespace
}  // namespace fathom
