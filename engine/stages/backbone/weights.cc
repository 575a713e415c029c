#include "engine/stages/backbone/weights.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "engine/base/checksums.h"
#include "engine/io/tensors/safetensors.h"
#include "engine/stages/backbone/adapters.h"
#include "engine/stages/backbone/backbone.h"

namespace fathom {
namespace {

// DINOv2's inputs are standardised by these ImageNet statistics, in RGB order.
constexpr std::array kMean = {0.485f, 0.456f, 0.406f};
constexpr std::array kDeviation = {0.229f, 0.224f, 0.225f};

constexpr int kMinWidth = 192;  // Retrieval keeps 128 principal components of a token.

struct FloatLayer {
  Matrix weights;  // One row per output, and one column per input.
  Eigen::VectorXf bias;
};

ByteLayer Quantise(const FloatLayer& layer) {
  ByteLayer bytes{.weights = ByteMatrix(layer.weights.rows(), layer.weights.cols()),
                  .scales = RowVector(layer.bias.size()),
                  .bias = layer.bias.transpose()};
  for (int i = 0; i < layer.weights.rows(); ++i) {
    const auto row = layer.weights.row(i).array();
    bytes.scales[i] = std::max(row.abs().maxCoeff() / 127, 1e-30f);
    bytes.weights.row(i) = (row / bytes.scales[i]).rint().cast<int8_t>();
  }
  return bytes;
}

class Converter {
 public:
  Converter(std::string_view bytes, const ConvertOptions& options)
      : file_(bytes), width_(file_.Read("embeddings.cls_token").size()) {
    while (file_.Has(absl::StrCat("encoder.layer.", blocks_, ".norm1.weight"))) ++blocks_;
    if (!options.adapters.empty()) adapters_.emplace(options.adapters, blocks_);
  }

  BackboneWeights Convert() const {
    if (file_.Has("embeddings.register_tokens")) throw std::runtime_error("it has register tokens");
    if (width_ < kMinWidth) throw std::runtime_error("it is too narrow");
    BackboneWeights weights = Embeddings();
    if (adapters_) weights.taps = adapters_->taps();
    for (int tap = weights.taps.size(); tap < kTaps; ++tap)
      weights.taps.push_back((tap + 1) * blocks_ / kTaps - 1);
    for (int i = 0; i <= weights.taps.back(); ++i)
      weights.blocks.push_back(Block(absl::StrCat("encoder.layer.", i, ".")));
    return weights;
  }

 private:
  Matrix Read(const std::string& name, int rows, int columns) const {
    return file_.Read(name, rows, columns);
  }

  FloatLayer Adapted(const std::string& name, int outputs, int inputs) const {
    FloatLayer layer = Linear(name, outputs, inputs);
    if (adapters_) adapters_->MergeInto(name, layer.weights);
    return layer;
  }

  FloatLayer Linear(const std::string& name, int outputs, int inputs) const {
    return {Read(name + ".weight", outputs, inputs), Read(name + ".bias", outputs, 1)};
  }

  ByteLayer AfterNorm(const std::string& norm, FloatLayer layer) const {
    layer.bias += layer.weights * Eigen::VectorXf(Read(norm + ".bias", width_, 1));
    layer.weights.array().rowwise() *= RowVector(Read(norm + ".weight", 1, width_)).array();
    return Quantise(layer);
  }

  ByteLayer BeforeScale(const std::string& scale, const FloatLayer& layer) const {
    const RowVector factors = Read(scale + ".lambda1", 1, width_);
    ByteLayer bytes = Quantise(layer);
    bytes.scales.array() *= factors.array();
    bytes.bias.array() *= factors.array();
    return bytes;
  }

  BackboneWeights Embeddings() const {
    const std::string projection = "embeddings.patch_embeddings.projection";
    const int values = file_.Read(projection + ".weight").size() / width_;
    const int pixels = values / 3;
    if (pixels == 0 || values % 3 != 0) throw std::runtime_error("its patches are not in colour");
    FloatLayer layer = Linear(projection, width_, values);
    BackboneWeights weights{.embedding = Matrix(values, width_)};
    for (int value = 0; value < values; ++value) {
      const int colour = value / pixels;
      const Eigen::VectorXf column = layer.weights.col(value) / kDeviation[colour];
      weights.embedding.row(value % pixels * 3 + 2 - colour) = column.transpose() / 255;
      layer.bias -= kMean[colour] * column;
    }
    const Matrix positions = file_.Read("embeddings.position_embeddings", width_);
    weights.class_token = Read("embeddings.cls_token", 1, width_) + positions.row(0);
    weights.positions =
        positions.bottomRows(positions.rows() - 1).rowwise() + layer.bias.transpose();
    return weights;
  }

  std::array<ByteLayer, kBlockLayers> Block(const std::string& block) const {
    const std::string attention = block + "attention.attention.";
    const FloatLayer query = Linear(attention + "query", width_, width_);
    const FloatLayer key = Linear(attention + "key", width_, width_);
    const FloatLayer value = Linear(attention + "value", width_, width_);
    // Folding log2(e) / sqrt(d) into the queries lets the softmax use 2^score with no further
    // scaling.
    const float sharpness = std::numbers::log2e / std::sqrt(kHeadWidth);
    FloatLayer joined{Matrix(3 * width_, width_), Eigen::VectorXf(3 * width_)};
    joined.weights << query.weights, key.weights, value.weights;
    if (adapters_) adapters_->MergeInto(attention + "qkv", joined.weights);
    joined.weights.topRows(width_) *= sharpness;
    joined.bias << query.bias * sharpness, key.bias, value.bias;
    return {AfterNorm(block + "norm1", joined),
            BeforeScale(block + "layer_scale1",
                        Adapted(block + "attention.output.dense", width_, width_)),
            AfterNorm(block + "norm2", Adapted(block + "mlp.fc1", 4 * width_, width_)),
            BeforeScale(block + "layer_scale2", Adapted(block + "mlp.fc2", width_, 4 * width_))};
  }

  const Safetensors file_;
  const int width_;
  int blocks_ = 0;
  std::optional<AdapterFile> adapters_;
};

}  // namespace

bool AreTaps(std::span<const int32_t> taps, int blocks) {
  return taps.size() == kTaps && taps.front() >= 0 && taps.back() < blocks &&
         std::ranges::adjacent_find(taps, std::greater_equal()) == taps.end();
}

std::string BackboneIdentity(std::string_view source_sha256, std::string_view adapters_sha256) {
  return absl::StrCat(source_sha256, adapters_sha256.empty() ? "" : "+", adapters_sha256);
}

std::string BackboneWeights::identity() const {
  return BackboneIdentity(source(), {adapters_sha256.data(), adapters_sha256.size()});
}

int BackboneWeights::TappedBlock(int tap) const {
  return taps.empty() ? static_cast<int>(blocks.size()) - kTaps + tap : taps[tap];
}

bool BackboneWeights::Consistent() const {
  const auto has_shape = [&](const ByteLayer& layer, int outputs, int inputs) {
    return layer.weights.rows() == outputs * width() && layer.weights.cols() == inputs * width() &&
           layer.scales.size() == outputs * width() && layer.bias.size() == outputs * width() &&
           layer.scales.allFinite() && layer.bias.allFinite();
  };
  const int side = std::lround(std::sqrt(positions.rows()));
  return width() >= kMinWidth && width() % kHeadWidth == 0 && patch_side() > 0 &&
         embedding.rows() == 3 * patch_side() * patch_side() && class_token.size() == width() &&
         positions.cols() == width() && side > 0 && embedding.allFinite() &&
         class_token.allFinite() && positions.allFinite() && side * side == positions.rows() &&
         blocks.size() >= kTaps && (taps.empty() || AreTaps(taps, blocks.size())) &&
         std::ranges::all_of(blocks, [&](const auto& block) {
           return has_shape(block[kQueryKeyValue], 3, 1) &&
                  has_shape(block[kAttentionOutput], 1, 1) && has_shape(block[kMlpUp], 4, 1) &&
                  has_shape(block[kMlpDown], 1, 4);
         });
}

absl::StatusOr<BackboneWeights> ConvertDinov2(std::string_view safetensors,
                                              const ConvertOptions& options) {
  return About(
      "the checkpoint cannot be used",
      CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<BackboneWeights> {
        BackboneWeights weights = Converter(safetensors, options).Convert();
        if (!weights.Consistent()) return absl::InvalidArgumentError("its sizes differ");
        const std::string checksum = Sha256(safetensors);
        weights.source_sha256.assign(checksum.begin(), checksum.end());
        const std::string adapters = options.adapters.empty() ? "" : Sha256(options.adapters);
        weights.adapters_sha256.assign(adapters.begin(), adapters.end());
        return weights;
      }));
}

}  // namespace fathom
