#include "engine/stages/backbone/dpt.h"

#include "engine/base/bytes.h"
#include "engine/io/tensors/safetensors.h"
#include "engine/model/backbone_source.h"
#include "engine/stages/backbone/config.h"
#include "engine/stages/backbone/convert.h"
#include "tests/support/random_backbone.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

using testing::ElementsAre;

constexpr int kTokenWidth = 192;

// The neck and head in the order that transformers runs them, with nothing folded.
class PlainDpt {
 public:
  explicit PlainDpt(Tensors tensors) : tensors_(std::move(tensors)) {}

  // Returns the output before the last activation.
  Eigen::ArrayXf Run(const Tokens& tokens) const {
    std::array<Map, kTaps> levels;
    for (int tap = 0; tap < kTaps; ++tap)
      levels[tap] = Filter(absl::StrCat("neck.convs.", tap), Reassemble(tokens, tap), 3);
    Map map = levels.back();
    for (int tap = kTaps - 1; tap >= 0; --tap) {
      const std::string name = absl::StrCat("neck.fusion_stage.layers.", kTaps - 1 - tap, ".");
      if (tap < kTaps - 1) map.pixels += Residual(name + "residual_layer1", levels[tap]).pixels;
      const Grid next = tap > 0 ? levels[tap - 1].grid : Times(map.grid, 2);
      map = Filter(name + "projection", Resize(Residual(name + "residual_layer2", map), next), 1);
    }
    map = Resize(Filter("head.conv1", map, 3), Times(tokens.grid, 14));
    return Filter("head.conv3", Rectify(Filter("head.conv2", map, 3)), 1).pixels.col(0);
  }

 private:
  struct Map {
    Grid grid{};
    Matrix pixels;

    auto at(int x, int y) const { return pixels.row(y * grid.width + x); }
  };

  static Grid Times(Grid grid, int factor) { return {grid.width * factor, grid.height * factor}; }
  static Map Rectify(const Map& map) { return {map.grid, map.pixels.cwiseMax(0)}; }

  static Map Resize(const Map& map, Grid grid) {
    Map out{grid, Matrix::Zero(grid.cells(), map.pixels.cols())};
    for (int cell = 0; cell < grid.cells(); ++cell) {
      const double x = grid.Cell(cell).x * (map.grid.width - 1.0) / std::max(grid.width - 1, 1);
      const double y = grid.Cell(cell).y * (map.grid.height - 1.0) / std::max(grid.height - 1, 1);
      for (int v = cvFloor(y); v <= cvCeil(y); ++v) {
        for (int u = cvFloor(x); u <= cvCeil(x); ++u)
          out.pixels.row(cell) += map.at(u, v) * (1 - std::abs(u - x)) * (1 - std::abs(v - y));
      }
    }
    return out;
  }

  Map Filter(const std::string& name, const Map& map, int side, int stride = 1) const {
    const Grid grid{(map.grid.width - 1) / stride + 1, (map.grid.height - 1) / stride + 1};
    const int pixels = side * side;
    Matrix windows = Matrix::Zero(grid.cells(), map.pixels.cols() * pixels);
    for (int cell = 0; cell < grid.cells(); ++cell) {
      for (int i = 0; i < pixels; ++i) {
        const cv::Point from =
            grid.Cell(cell) * stride + cv::Point(i % side - side / 2, i / side - side / 2);
        if (cv::Rect({}, map.grid.size()).contains(from))
          windows(cell, Eigen::seqN(i, map.pixels.cols(), pixels)) = map.at(from.x, from.y);
      }
    }
    Map out{grid, Multiply(windows, Matrix(tensors_.at(name + ".weight").transpose()))};
    if (tensors_.contains(name + ".bias"))
      out.pixels.rowwise() += tensors_.at(name + ".bias").row(0);
    return out;
  }

  Map Residual(const std::string& name, const Map& map) const {
    const Map hidden = Rectify(Filter(name + ".convolution1", Rectify(map), 3));
    return {map.grid, map.pixels + Filter(name + ".convolution2", hidden, 3).pixels};
  }

  Map Reassemble(const Tokens& tokens, int tap) const {
    const std::string name = absl::StrCat("neck.reassemble_stage.layers.", tap, ".");
    Map map{tokens.grid, tokens.cells.middleCols(tap * kTokenWidth, kTokenWidth)};
    map.pixels.array().rowwise() *= tensors_.at("backbone.layernorm.weight").row(0).array();
    map.pixels.rowwise() += tensors_.at("backbone.layernorm.bias").row(0);
    map = Filter(name + "projection", map, 1);
    if (tap == 2) return map;
    if (tap == 3) return Filter(name + "resize", map, 3, 2);
    const int side = 4 >> tap;
    const Matrix blocks = Multiply(map.pixels, tensors_.at(name + "resize.weight"));
    const Grid grid = Times(map.grid, side);
    return {grid, Matrix::NullaryExpr(grid.cells(), map.pixels.cols(), [&](int cell, int channel) {
              const auto [x, y] = grid.Cell(cell);
              return tensors_.at(name + "resize.bias")(0, channel) +
                     blocks(y / side * map.grid.width + x / side,
                            (channel * side + y % side) * side + x % side);
            })};
  }

  const Tensors tensors_;
};

Tokens RandomTokens(Grid grid) { return {grid, Matrix::Random(grid.cells(), kTaps * kTokenWidth)}; }

std::string Config(std::string_view encoder, std::string_view rest = "") {
  return absl::StrCat(R"({"model_type": "depth_anything", "backbone_config": {)", encoder, "}",
                      rest, "}");
}

TEST(Dpt, MatchesThePlainHeadOnOddAndEvenGrids) {
  const Tensors tensors = RandomDepthAnything();
  const Backbone backbone(Must(ConvertDinov2(AsSafetensors(tensors))));
  ASSERT_TRUE(backbone.has_head());
  for (const Grid grid : {Grid{7, 2}, {2, 3}, {1, 1}}) {
    const Tokens tokens = RandomTokens(grid);
    const Eigen::ArrayXf expected = PlainDpt(tensors).Run(tokens).max(0);
    ASSERT_GT(expected.maxCoeff() - expected.minCoeff(), 0.5);
    OnEveryInstructionSet([&] {
      const cv::Mat1f inverse = backbone.InverseDepth(tokens);
      ASSERT_EQ(inverse.size(), grid.size() * 14);
      EXPECT_LT((Flat(inverse) - expected).abs().maxCoeff(), 1e-3) << grid.size();
    });
  }
}

TEST(Dpt, TheConfigBesideTheWeightsChoosesTapsAndMetres) {
  const TempDir temp;
  const Setting cache("FATHOM_CACHE", temp / "cache");
  const Tensors tensors = RandomDepthAnything(5);
  const std::string path = temp.Write("model.safetensors", AsSafetensors(tensors));
  EXPECT_THAT(Must(OpenBackbone(path))->weights().taps, ElementsAre(0, 1, 2, 4));
  temp.Write("config.json", Config(R"("out_indices": [2, 3, 4, -1])",
                                   R"(, "depth_estimation_type": "metric", "max_depth": 20)"));
  Must(OpenBackbone(path));
  const auto cached = Must(OpenBackbone(temp.path()));
  EXPECT_THAT(cached->weights().taps, ElementsAre(1, 2, 3, 4));
  const Tokens tokens = RandomTokens({2, 1});
  const cv::Mat1f inverse = cached->InverseDepth(tokens);
  const Eigen::ArrayXf depth_m = 20 / (1 + (-PlainDpt(tensors).Run(tokens)).exp());
  EXPECT_LT((Flat(inverse) * depth_m - 1).abs().maxCoeff(), 1e-3);
}

TEST(Dpt, AHeadWithAnyLayerOfAnotherSizeIsInconsistent) {
  const DptWeights whole = Must(ConvertDinov2(AsSafetensors(RandomDepthAnything()))).head;
  DptWeights head = whole;
  const auto check = [&](Layer& layer) {
    if (layer.bias.size() == 0) return;
    layer.weights.conservativeResize(layer.weights.rows() - 1, Eigen::NoChange);
    EXPECT_FALSE(head.Consistent(kTokenWidth));
    head = whole;
    layer.bias.resize(0);
    EXPECT_FALSE(head.Consistent(kTokenWidth));
    head = whole;
  };
  for (DptWeights::Level& level : head.levels) std::ranges::for_each(level, check);
  std::ranges::for_each(head.output, check);
  EXPECT_TRUE(head.Consistent(kTokenWidth));
  head.levels.pop_back();
  EXPECT_FALSE(head.Consistent(kTokenWidth));
}

std::string RefusalOf(std::string_view json) {
  try {
    ParseCheckpointConfig(json, 12);
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(CheckpointConfig, NamesTheSettingThatCannotBeRun) {
  const std::string taps = R"("out_features": ["stage9", "stage10", "stage11", "stage12"])";
  EXPECT_THAT(ParseCheckpointConfig(Config(taps), 12).head_taps, ElementsAre(8, 9, 10, 11));
  EXPECT_THAT(ParseCheckpointConfig(R"({"unrelated": 1})", 12).head_taps, ElementsAre(2, 5, 8, 11));
  for (const auto& [json, cause] : std::map<std::string, std::string>{
           {"{", "parse error"},
           {R"({"model_type": "vit"})", "model_type"},
           {R"({"model_type": "dinov2", "num_attention_heads": 6})", "num_attention_heads"},
           {R"({"model_type": "depth_anything"})", "backbone_config"},
           {Config(R"("out_indices": [3, 6, 9, 13])"), "out_indices"},
           {Config(taps + R"(, "hidden_act": "relu")"), "hidden_act"},
           {Config(taps, R"(, "reassemble_factors": [4, 2, 1, 1])"), "reassemble_factors"},
           {Config(taps, R"(, "head_in_index": 0)"), "head_in_index"},
           {Config(taps, R"(, "depth_estimation_type": "metric", "max_depth": 0)"), "max_depth"}}) {
    EXPECT_THAT(RefusalOf(json), AllOf(HasSubstr("config.json"), HasSubstr(cause)));
  }
}

TEST(Safetensors, WidenBothKindsOfHalf) {
  const std::string header = R"({"half": {"dtype": "F16", "shape": [1], "data_offsets": [0, 2]},
                                 "brain": {"dtype": "BF16", "shape": [1], "data_offsets": [2, 4]}})";
  const uint64_t length = header.size();
  const std::string bytes = absl::StrCat(BytesOf(&length), header, "\x80\x3e\xd0\x3f");
  EXPECT_EQ(Safetensors(bytes).Read("half")(0, 0), 1.625f);
  EXPECT_EQ(Safetensors(bytes).Read("brain")(0, 0), 1.625f);
}

}  // namespace
}  // namespace fathom
