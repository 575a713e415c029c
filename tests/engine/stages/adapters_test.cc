#include "engine/base/checksums.h"
#include "engine/model/backbone_source.h"
#include "engine/stages/backbone/convert.h"
#include "tests/support/random_backbone.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

constexpr int kWidth = 192;

Tensors RandomAdapters(int width, int blocks) {
  Tensors adapters;
  for (int i = 0; i < blocks; ++i) {
    for (const auto& [layer, outputs, inputs] : {std::tuple{"attention.attention.qkv", 3, 1},
                                                 {"attention.output.dense", 1, 1},
                                                 {"mlp.fc1", 4, 1},
                                                 {"mlp.fc2", 1, 4}}) {
      const std::string name = absl::StrCat("encoder.layer.", i, ".", layer);
      adapters[name + ".down"] = Matrix::Random(2, inputs * width) / 4;
      adapters[name + ".up"] = Matrix::Random(outputs * width, 2) / 4;
    }
  }
  return adapters;
}

Tensors Merged(Tensors tensors, const Tensors& adapters) {
  for (const auto& [name, up] : adapters) {
    if (!name.ends_with(".up")) continue;
    const std::string layer = name.substr(0, name.size() - 3);
    const Matrix change = Multiply(up, adapters.at(layer + ".down"));
    if (layer.ends_with("qkv")) {
      for (int i = 0; const char* part : {"query", "key", "value"}) {
        tensors.at(absl::StrCat(layer.substr(0, layer.size() - 3), part, ".weight")) +=
            change.middleRows(kWidth * i++, kWidth);
      }
    } else {
      tensors.at(layer + ".weight") += change;
    }
  }
  return tensors;
}

Matrix TapsOf(BackboneWeights weights) {
  return Backbone(std::move(weights)).Run(Noise({42, 28}, CV_8UC3, 1), {3, 2}).cells;
}

TEST(Adapters, AreMergedOnlyIntoTheirCheckpointAndCachedApartFromIt) {
  const TempDir temp;
  const Setting cache("FATHOM_CACHE", temp / "cache");
  const Tensors tensors = RandomDinov2();
  Tensors adapters = RandomAdapters(kWidth, 4);
  std::erase_if(adapters,
                [](const auto& named) { return named.first.starts_with("encoder.layer.0"); });
  const std::string bytes = AsSafetensors(adapters);
  const std::string path = temp.Write("model.safetensors", AsSafetensors(tensors));

  const auto plain = Must(OpenBackbone(path, {bytes, "another checksum"}));
  EXPECT_EQ(plain->identity(), plain->source());
  const Matrix expected = TapsOf(Must(ConvertDinov2(AsSafetensors(Merged(tensors, adapters)))));
  for (const std::string_view only_for : {plain->source(), std::string_view()}) {
    const auto tuned = Must(OpenBackbone(path, {bytes, only_for}));
    EXPECT_EQ(tuned->identity(), absl::StrCat(plain->source(), "+", Sha256(bytes)));
    EXPECT_EQ(TapsOf(tuned->weights()), expected);
  }
  EXPECT_NE(TapsOf(Must(OpenBackbone(path))->weights()), expected);
  EXPECT_EQ(ListFiles(temp / "cache").files.size(), 2);
}

TEST(Adapters, ThatDoNotFitAreRefused) {
  const std::string checkpoint = AsSafetensors(RandomDinov2());
  Tensors halved = RandomAdapters(kWidth, 4);
  halved.erase("encoder.layer.3.mlp.fc2.up");
  Tensors fractional = RandomAdapters(kWidth, 4);
  fractional["taps"] = Matrix{{0, 1, 2.5, 3}};
  for (const auto& [bytes, cause] : std::map<std::string, std::string>{
           {"text", "not a .safetensors file"},
           {AsSafetensors(RandomAdapters(kWidth / 2, 4)), "qkv.down has another shape"},
           {checkpoint, "adapt none of its layers"},
           {AsSafetensors(halved), "no tensor encoder.layer.3.mlp.fc2.up"},
           {AsSafetensors(RandomAdapters(kWidth, 5)), "more than its 4 blocks"},
           {AsSafetensors(fractional), "taps must be"}}) {
    EXPECT_THAT(Outcome(ConvertDinov2(checkpoint, {.adapters = bytes})),
                AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr("adapters"), HasSubstr(cause)));
  }
}

TEST(Taps, AreEvenlySpacedUnlessAdaptersOrAnOldModelSayOtherwise) {
  const std::string checkpoint = AsSafetensors(RandomDinov2(kWidth, 6));
  BackboneWeights weights = Must(ConvertDinov2(checkpoint));
  EXPECT_THAT(weights.taps, testing::ElementsAre(0, 2, 3, 5));
  const Matrix spaced = TapsOf(weights);
  weights.taps.clear();
  EXPECT_EQ(TapsOf(weights).leftCols(2 * kWidth), spaced.middleCols(kWidth, 2 * kWidth));
  weights.taps = {0, 1, 2, 6};
  EXPECT_FALSE(weights.Consistent());

  Tensors adapters = RandomAdapters(kWidth, 6);
  adapters["taps"] = Matrix{{0, 1, 3, 4}};
  EXPECT_THAT(Must(ConvertDinov2(checkpoint, {.adapters = AsSafetensors(adapters)})).taps,
              testing::ElementsAre(0, 1, 3, 4));
}

}  // namespace
}  // namespace fathom
