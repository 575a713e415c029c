#include "engine/stages/backbone/convert.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "engine/base/checksums.h"
#include "engine/io/tensors/safetensors.h"
#include "engine/stages/backbone/adapters.h"
#include "engine/stages/backbone/backbone.h"
#include "engine/stages/backbone/config.h"
#include "engine/stages/backbone/precision.h"

namespace fathom {
namespace {

// DINOv2's inputs are standardised by these ImageNet statistics, in RGB order.
constexpr std::array kMean = {0.485f, 0.456f, 0.406f};
constexpr std::array kDeviation = {0.229f, 0.224f, 0.225f};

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
    if (!row.allFinite()) throw std::runtime_error("its weights overflow");
    bytes.scales[i] = std::max(row.abs().maxCoeff() / 127, 1e-30f);
    bytes.weights.row(i) = (row / bytes.scales[i]).rint().cast<int8_t>();
  }
  return bytes;
}

class Converter {
 public:
  Converter(std::string_view bytes, const ConvertOptions& options)
      : options_(options),
        file_(bytes),
        prefix_(file_.Has("backbone.embeddings.cls_token") ? "backbone." : ""),
        width_(file_.Read(prefix_ + "embeddings.cls_token").size()) {
    while (Has(absl::StrCat("encoder.layer.", blocks_, ".norm1.weight"))) ++blocks_;
    if (!options.adapters.empty()) adapters_.emplace(options.adapters, blocks_);
  }

  BackboneWeights Convert() const {
    CheckArchitecture();
    const CheckpointConfig config = ParseCheckpointConfig(options_.config, blocks_);
    BackboneWeights weights = Embeddings();
    if (!weights.HasConsistentEmbeddings())
      throw std::runtime_error("its embeddings' sizes differ");
    weights.taps = adapters_ && !adapters_->taps().empty() ? adapters_->taps() : EvenTaps(blocks_);
    if (has_head()) {
      weights.taps = config.head_taps;
      weights.head = ReadDptWeights(file_, width_);
      weights.head.max_depth_m = config.max_depth_m;
    }
    std::optional<PrecisionCheck> check;
    if (!options_.probe.empty() && !options_.all_floats) check.emplace(weights, options_.probe);
    for (int i = 0; i <= weights.taps.back(); ++i) {
      weights.blocks.push_back(Block(absl::StrCat("encoder.layer.", i, ".")));
      if (check) check->DropNeedlessFloats(weights.blocks.back());
    }
    return weights;
  }

 private:
  bool has_head() const { return !prefix_.empty(); }
  bool Has(const std::string& name) const { return file_.Has(prefix_ + name); }

  void CheckArchitecture() const {
    if (Has("embeddings.register_tokens")) throw std::runtime_error("it has register tokens");
    if (Has("encoder.layer.0.mlp.weights_in.weight")) throw std::runtime_error("it uses SwiGLU");
    if (width_ < kMinWidth) throw std::runtime_error("it is too narrow");
    if (blocks_ < kTaps) throw std::runtime_error("it has fewer than 4 blocks");
    if (has_head() && adapters_)
      throw std::runtime_error("its depth head was trained without the adapters");
  }

  Matrix Read(const std::string& name, int rows, int columns) const {
    return file_.Read(prefix_ + name, rows, columns);
  }

  ByteLayer Keep(const FloatLayer& layer) const {
    ByteLayer bytes = Quantise(layer);
    if (options_.all_floats || !options_.probe.empty()) bytes.floats = layer.weights;
    return bytes;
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
    return Keep(layer);
  }

  ByteLayer BeforeScale(const std::string& scale, const FloatLayer& layer) const {
    const RowVector factors = Read(scale + ".lambda1", 1, width_);
    ByteLayer bytes = Keep(layer);
    if (bytes.floats.size() > 0) bytes.floats.array().colwise() *= factors.transpose().array();
    bytes.scales.array() *= factors.array();
    bytes.bias.array() *= factors.array();
    return bytes;
  }

  BackboneWeights Embeddings() const {
    const std::string projection = "embeddings.patch_embeddings.projection";
    const int values = file_.Read(prefix_ + projection + ".weight").size() / width_;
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
    const Matrix positions = file_.Read(prefix_ + "embeddings.position_embeddings", width_);
    weights.class_token = Read("embeddings.cls_token", 1, width_) + positions.row(0);
    weights.positions =
        positions.bottomRows(positions.rows() - 1).rowwise() + layer.bias.transpose();
    return weights;
  }

  BlockWeights Block(const std::string& block) const {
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

  const ConvertOptions& options_;
  const Safetensors file_;
  const std::string prefix_;  // The names of the encoder's tensors begin with this.
  const int width_;
  int blocks_ = 0;
  std::optional<AdapterFile> adapters_;
};

}  // namespace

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
