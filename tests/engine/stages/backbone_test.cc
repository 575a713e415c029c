#include "engine/stages/backbone/backbone.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/base/team.h"
#include "engine/model/backbone_source.h"
#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/backbone/convert.h"
#include "engine/stages/backbone/decoder.h"
#include "engine/stages/refine/outlines.h"
#include "tests/support/random_backbone.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

Matrix Normalised(const Matrix& rows) {
  const Matrix centred = rows.colwise() - rows.rowwise().mean();
  return centred.array().colwise() / (centred.array().square().rowwise().mean() + 1e-6f).sqrt();
}

// The network as its paper writes it, in floats, with nothing folded.
class PlainDinov2 {
 public:
  explicit PlainDinov2(Tensors tensors) : tensors_(std::move(tensors)) {}

  Matrix Run(const cv::Mat3b& image, Grid grid) const {
    Matrix state = Embed(image, grid);
    for (int i = 0; i < 4; ++i) {
      const std::string block = absl::StrCat("encoder.layer.", i, ".");
      const Matrix attended = Attend(block + "attention.attention.", Norm(block + "norm1", state));
      state += Linear(block + "attention.output.dense", attended) *
               Diagonal(block + "layer_scale1.lambda1");
      const Matrix hidden =
          Linear(block + "mlp.fc1", Norm(block + "norm2", state)).unaryExpr([](float x) {
            return x * std::erfc(-x / std::numbers::sqrt2_v<float>) / 2;
          });
      state += Linear(block + "mlp.fc2", hidden) * Diagonal(block + "layer_scale2.lambda1");
    }
    return Normalised(state);
  }

 private:
  Eigen::DiagonalMatrix<float, Eigen::Dynamic> Diagonal(const std::string& name) const {
    return tensors_.at(name).row(0).asDiagonal();
  }
  Matrix Linear(const std::string& name, const Matrix& inputs) const {
    return Multiply(inputs, Matrix(tensors_.at(name + ".weight").transpose())).rowwise() +
           tensors_.at(name + ".bias").row(0);
  }
  Matrix Norm(const std::string& name, const Matrix& inputs) const {
    return (Normalised(inputs) * Diagonal(name + ".weight")).rowwise() +
           tensors_.at(name + ".bias").row(0);
  }
  Matrix Attend(const std::string& name, const Matrix& inputs) const {
    const Matrix queries = Linear(name + "query", inputs);
    const Matrix keys = Linear(name + "key", inputs).transpose();
    Matrix values = Linear(name + "value", inputs);
    for (int first = 0; first < inputs.cols(); first += 64) {
      Matrix shares =
          (Multiply(queries.middleCols(first, 64), keys.middleRows(first, 64)) / 8).array().exp();
      shares.array().colwise() /= Eigen::ArrayXf(shares.rowwise().sum());
      values.middleCols(first, 64) = Multiply(shares, values.middleCols(first, 64));
    }
    return values;
  }
  Matrix Embed(const cv::Mat3b& image, Grid grid) const {
    const cv::Vec3f mean(0.485f, 0.456f, 0.406f);
    const cv::Vec3f deviation(0.229f, 0.224f, 0.225f);
    const Matrix pixels = Matrix::NullaryExpr(grid.cells(), 588, [&](int cell, int value) {
      const int rgb = value / 196;
      return (image(grid.Cell(cell) * 14 + Grid{14, 14}.Cell(value % 196))[2 - rgb] / 255.0f -
              mean[rgb]) /
             deviation[rgb];
    });
    Matrix positions = tensors_.at("embeddings.position_embeddings");
    cv::Mat resized;
    cv::resize(cv::Mat(5, 5, CV_32FC(positions.cols()), &positions(1, 0)), resized, grid.size(), 0,
               0, cv::INTER_CUBIC);
    Matrix state(1 + grid.cells(), positions.cols());
    state << tensors_.at("embeddings.cls_token") + positions.row(0),
        Linear("embeddings.patch_embeddings.projection", pixels) +
            Eigen::Map<Matrix>(resized.ptr<float>(), grid.cells(), positions.cols());
    return state;
  }

  const Tensors tensors_;
};

TEST(Backbone, MatchesThePlainNetworkOnAnyGrid) {
  const Tensors tensors = RandomDinov2();
  const Backbone backbone(Must(ConvertDinov2(AsSafetensors(tensors))));
  for (const Grid grid : {Grid{24, 18}, {9, 49}, {3, 2}, {32, 24}}) {
    cv::Mat3b image;
    cv::resize(cv::imread(RoomPhoto()), image, grid.size() * backbone.patch_side());
    const Matrix expected = PlainDinov2(tensors).Run(image, grid);
    OnEveryInstructionSet([&] {
      const Tokens tokens = backbone.Run(image, grid);
      Matrix found(expected.rows(), expected.cols());
      found << tokens.whole.tail(192), tokens.cells.rightCols(192);
      EXPECT_LT((found - expected).norm() / expected.norm(), 0.05) << grid.size();
    });
  }
}

// Returns the last tap's distance from the plain network's, relative to its size.
float ErrorOf(const Tensors& tensors, const BackboneWeights& weights) {
  const Grid grid{6, 5};
  cv::Mat3b image;
  cv::resize(cv::imread(RoomPhoto()), image, grid.size() * weights.patch_side());
  const Matrix expected = PlainDinov2(tensors).Run(image, grid).bottomRows(grid.cells());
  return (Backbone(weights).Run(image, grid).cells.rightCols(192) - expected).norm() /
         expected.norm();
}

TEST(Backbone, MatchesThePlainNetworkCloselyInFloat) {
  const Tensors tensors = RandomDinov2();
  const BackboneWeights weights = Must(ConvertDinov2(AsSafetensors(tensors), {.all_floats = true}));
  OnEveryInstructionSet([&] { EXPECT_LT(ErrorOf(tensors, weights), 0.002); });
}

TEST(Backbone, GivesTheSameTokensOnAnyNumberOfThreads) {
  for (const bool all_floats : {false, true}) {
    const Backbone backbone(
        Must(ConvertDinov2(AsSafetensors(RandomDinov2()), {.all_floats = all_floats})));
    for (const Grid grid : {Grid{17, 13}, {12, 9}, {3, 2}}) {
      const cv::Mat3b image = cv::imread(RoomPhoto());
      const Tokens alone = backbone.Run(image, grid);
      const Team team;
      EXPECT_TRUE(backbone.Run(image, grid).cells == alone.cells) << grid.size();
    }
  }
}

TEST(Backbone, MatchesDespiteOutliersWithJustTheirLayersInFloat) {
  Tensors tensors = RandomDinov2();
  // The next layer ignores each of these massive activations, but they take up all its levels.
  tensors["encoder.layer.0.attention.attention.value.bias"](0, 3) = 3000;
  tensors["encoder.layer.0.attention.output.dense.weight"].col(3).setZero();
  tensors["encoder.layer.2.mlp.fc1.bias"](0, 7) = 3000;
  tensors["encoder.layer.2.mlp.fc2.weight"].col(7).setZero();
  const TempDir temp;
  const Setting cache("FATHOM_CACHE", temp / "cache");
  const std::string bytes = AsSafetensors(tensors);
  EXPECT_GT(ErrorOf(tensors, Must(ConvertDinov2(bytes))), 0.5);

  const std::string path = temp.Write("model.safetensors", bytes);
  Must(OpenBackbone(path));
  BackboneWeights cached = Must(OpenBackbone(path))->weights();
  EXPECT_LT(ErrorOf(tensors, cached), 0.05);
  for (int block = 0; block < 4; ++block) {
    for (int i = 0; i < kBlockLayers; ++i) {
      EXPECT_EQ(cached.blocks[block][i].floats.size() > 0,
                (block == 0 && i == kAttentionOutput) || (block == 2 && i == kMlpDown))
          << block << "." << i;
    }
  }
  cached.blocks[2][kMlpDown].floats.transposeInPlace();
  EXPECT_FALSE(cached.Consistent());
}

TEST(Backbone, TheGridKeepsTheImagesShapeAndItsCost) {
  cv::RNG random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const cv::Size size(random.uniform(500, 3000), random.uniform(500, 3000));
    const int max_tokens = random.uniform(400, kMaxTokens);
    const Grid coarsest = TokenGrid(size, kMinTokens);
    EXPECT_GE(std::min(coarsest.width, coarsest.height) * kCellSide, 16);
    const Grid grid = TokenGrid(size, max_tokens);
    EXPECT_NEAR(grid.size().aspectRatio() / size.aspectRatio(), 1, 0.15);
    EXPECT_THAT(grid.cells(), AllOf(testing::Ge(0.9 * max_tokens), testing::Le(max_tokens)));
  }
}

TEST(Backbone, OtherFilesAreRefusedWithTheCause) {
  Tensors tensors = RandomDinov2();
  const std::string whole = AsSafetensors(tensors);
  EXPECT_THAT(Outcome(ConvertDinov2("")), HasSubstr("not a .safetensors file"));
  EXPECT_THAT(Outcome(ConvertDinov2("version https://git-lfs")),
              HasSubstr("not a .safetensors file"));
  EXPECT_THAT(Outcome(ConvertDinov2(whole.substr(0, whole.size() / 2))),
              HasSubstr("it ends before"));
  tensors["encoder.layer.2.mlp.fc1.bias"].conservativeResize(1, 5);
  EXPECT_THAT(Outcome(ConvertDinov2(AsSafetensors(tensors))),
              HasSubstr("fc1.bias has another shape"));
  tensors["embeddings.register_tokens"] = Matrix::Ones(4, 192);
  EXPECT_THAT(Outcome(ConvertDinov2(AsSafetensors(tensors))), HasSubstr("register tokens"));
  tensors.erase("embeddings.cls_token");
  EXPECT_THAT(Outcome(ConvertDinov2(AsSafetensors(tensors))),
              HasSubstr("has no tensor embeddings.cls_token"));
  EXPECT_THAT(Outcome(ConvertDinov2(AsSafetensors(RandomDinov2(192, 3)))),
              HasSubstr("fewer than 4 blocks"));
}

TEST(Outlines, ARampBecomesAStepOnTheImagesEdgeAtFullSize) {
  cv::Mat3b image(1800, 2400, cv::Vec3b(200, 190, 180));
  image.colRange(0, 1230) = cv::Vec3b(40, 60, 150);
  cv::Mat1f step(72, 96, 1.0f);
  step.colRange(0, 48) = 0;  // 30 pixels short of the edge.
  const cv::Mat1f depth =
      EnlargeAlongEdges(FollowOutlines(Blur(step, 2), image, 1), image, image.total());
  ASSERT_EQ(depth.size(), image.size());
  EXPECT_GT(depth(900, 1233) - depth(900, 1226), 0.6);
}

TEST(Outlines, AWallTakesNeitherItsPatternNorTheTokensSeams) {
  cv::Mat3b tiles;
  cv::resize(Noise({16, 12}, CV_8UC3, 1), tiles, {640, 480}, 0, 0, cv::INTER_NEAREST);
  cv::Mat1f wall(72, 96);
  cv::Mat1f stairs(72, 96);
  for (int x = 0; x < 96; ++x) {
    wall.col(x) = 0.004f * x;
    stairs.col(x) = 0.004f * (x - x % 4 + 1.5f);
  }
  const cv::Mat1f depth = FollowOutlines(stairs, tiles, 1);
  const cv::Rect inner(64, 0, 640, 576);
  EXPECT_LT(LargestDifference(depth(inner), ResizePlane(wall, depth.size())(inner)), 0.008);
}

}  // namespace
}  // namespace fathom
