#include <map>

#include "engine/base/bytes.h"
#include "engine/base/environment.h"
#include "engine/io/formats/exr.h"
#include "engine/io/formats/npy.h"
#include "engine/io/results/ledger.h"
#include "engine/model/format.h"
#include "engine/model/parameters.h"
#include "tests/engine/io/bag_files.h"
#include "tests/engine/io/image_files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/random_backbone.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

// A section of format 1, filled with ones.
std::string Section(std::string name, uint64_t rows, uint64_t row_bytes) {
  name.resize(48);
  return absl::StrCat(name, BytesOf(&rows), BytesOf(&row_bytes), std::string(rows * row_bytes, 1));
}

std::string TinyBag(const std::string& compression) {
  BagWriter bag(compression);
  for (const char* topic : {"/a", "/b", "/a"}) bag.Add(topic, "Image", "message");
  return bag.File();
}

std::map<std::string_view, std::vector<std::string>> Seeds() {
  const TempDir temp;
  const ModelParameters parameters{.coarse_depths = {{}},
                                   .gaussians = {{RowVector::Ones(3), Matrix::Ones(3, 3)}}};
  const Model tiny{std::make_shared<ModelParameters>(parameters), "{}"};
  Must(WriteModel(tiny, temp.path(), Precision::kHalf));
  const cv::Mat image = Noise({9, 7}, CV_8UC3, 1);
  const cv::Mat depth = Noise({5, 4}, CV_16U, 1, 0, 9);
  return {
      {"camera",
       {"K: [9, 0, 4, 0, 9, 3, 0, 0, 1]\nd:\n- 0.1\n- 0\n- 0\n- 0\ndistortion_model: fisheye\n"
        "width: 8\nheight: 6\nroi: {width: 4, height: 4}\n",
        "<?xml version=\"1.0\"?>\n<opencv_storage><K><data>9 0 4 0 9 3 0 0 1</data></K>"
        "</opencv_storage>\n"}},
      {"config", {R"({"model_type": "depth_anything", "depth_estimation_type": "metric",
                      "max_depth": 20, "backbone_config": {"out_indices": [3, 6, 9, -1]}})"}},
      {"csv", {"\xef\xbb\xbfTitle\r\nDepth;image\r\n\r\n\"a;\"\"b\";c\\d\r\n"}},
      {"depth", {"P5\n# a\n1 1\n255\na", EncodeExr(cv::Mat1f::ones(2, 3))}},
      {"form",
       {"multipart/form-data; boundary=\"b\"\n--b\r\nContent-Disposition: form-data; "
        "name=a\r\n\r\n1\r\n--b--"}},
      {"image",
       {WithExif(Encoded(".jpg", image), 6, 28), Encoded(".png", image), Encoded(".bmp", image),
        Encoded(".tiff", image), Encoded(".webp", image), Encoded(".gif", image),
        Tiff(Noise({5, 3}, CV_16UC2, 1)), WithChunk(Encoded(".png", image), "cICP", {9, 16, 0, 1}),
        WithMetadata(".png", image, ExifBlock({}, {}), SavedProfile(cmsCreate_sRGBProfile()))}},
      {"ledger", {FormatEntry({"a\n.npy", "fathom estimate", 5, 6, {"../\xe9.jpg", 7, 8}})}},
      {"mcap", {TinyBag(""), TinyBag("unchunked"), TinyBag("zstd"), TinyBag("lz4")}},
      {"npy", {NpyHeader({2, 3}) + std::string(24, '\0')}},
      {"ros",
       {RosMessage(1, "a").Image("rgb8", image), RosMessage(1, "a").Image("16UC1", depth, true),
        RosMessage(1, "a").CameraInfo({9, 7}, {9, 9, 4, 3}, 0.1),
        RosMessage(1, "a").Compressed("32FC1; compressedDepth rvl",
                                      LittleEndian(0, 9.0f, 1.0f) + EncodeRvl(depth)),
        RosMessage(1, "a").Compressed("16UC1; png", Encoded(".png", depth))}},
      {"safetensors", {AsSafetensors({{"a", Matrix::Ones(2, 2)}})}},
      {"format1",
       {std::string("FATHOMDB\1\0\0\0", 12) + Section("lenses", 2, 12) + Section("scenes", 2, 4)}},
      {"format2", {Must(ReadFile(temp / "model.bin"))}},
      {"tokens", {"a\r\n b\n"}}};
}

// With FATHOM_SEEDS set, this also writes them there for run.sh.
TEST(Parsers, TakeTheirSeedsAndSurviveDamageToThem) {
  const auto seeds = Seeds();
  cv::RNG random(1);
  for (const FuzzTarget& target : FuzzTargets()) {
    for (const std::string& seed : seeds.at(target.name)) {
      EXPECT_TRUE(target.parse(seed)) << target.name;
      if (const auto folder = Environment("FATHOM_SEEDS")) {
        Must(CreateFolders(*folder / fs::path(target.name)));
        Must(WriteFile(*folder / fs::path(target.name) / absl::StrCat("seed", seed.size()), seed));
      }
      for (int trial = 0; trial < 100; ++trial) {
        std::string damaged = seed;
        damaged[random(seed.size())] = random(256);
        target.parse(damaged);
        target.parse(seed.substr(0, random(seed.size())));
      }
    }
  }
}

}  // namespace
}  // namespace fathom
