#include "engine/stages/backbone/blocks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numbers>
#include <vector>

#include <hwy/aligned_allocator.h>

#include "engine/stages/backbone/rows.h"

namespace fathom {
namespace {

// This many tokens go through a layer together, so that what lies between two matrix
// multiplications stays in the cache. An image's tokens are padded to whole chunks.
constexpr int kChunk = 112;

// Float weights are cut into panels this wide, because rows that lie far apart thrash the cache.
constexpr int kPanel = 64;

constexpr int RoundUp(int count, int step) { return (count + step - 1) / step * step; }

struct PackedLayer {
  dnnl::memory weights;
  RowVector weight_totals;
  std::vector<Matrix> panels;  // The float weights, if any, for kPanel outputs at a time.
};

// The layers' kernels serve any number of tokens.
struct LayerKernels {
  explicit LayerKernels(std::span<const BlockWeights> weights) {
    for (const ByteLayer& layer : weights[0]) {
      matmuls.emplace_back(MatmulShape{kChunk, static_cast<int>(layer.weights.cols()),
                                       static_cast<int>(layer.weights.rows()),
                                       /*right_is_transposed=*/true});
    }
    for (const auto& block : weights) {
      auto& layers = blocks.emplace_back();
      for (int i = 0; i < kBlockLayers; ++i) {
        const ByteMatrix& bytes = block[i].weights;
        RowVector totals(bytes.rows());
        TotalRows(bytes.data(), bytes.rows(), bytes.cols(), totals.data());
        layers[i] = {matmuls[i].Allocate(), totals.cwiseProduct(block[i].scales)};
        matmuls[i].PackInto(bytes.data(), layers[i].weights);
        for (int first = 0; first < block[i].floats.rows(); first += kPanel)
          layers[i].panels.emplace_back(block[i].floats.middleRows(first, kPanel).transpose());
      }
    }
  }

  std::vector<Int8Matmul> matmuls;  // There is one for each BlockLayer.
  std::vector<std::array<PackedLayer, kBlockLayers>> blocks;
};

// Attention's kernels serve one number of keys.
struct AttentionKernels {
  explicit AttentionKernels(int keys)
      : scoring({kChunk, kHeadWidth, keys, /*right_is_transposed=*/true}),
        mixing({kChunk, keys, kHeadWidth, /*right_is_transposed=*/false}) {}

  const Int8Matmul scoring;
  const Int8Matmul mixing;
};

// Takes one image's tokens through the blocks. The rows after the first `used` are padding.
class Pass {
 public:
  Pass(std::span<const BlockWeights> blocks, const LayerKernels& layers,
       const AttentionKernels& attention, const BlockOptions& options, Matrix& tokens, int used)
      : blocks_(blocks),
        options_(options),
        tokens_(tokens),
        used_(used),
        layers_(layers),
        attention_(attention) {
    std::fill(mask_.begin() + used, mask_.end(), -1e30f);
  }

  void RunBlock(int block) {
    block_ = block;
    for (int row = 0; row < rows_; row += kChunk) {
      FeedNormalised(kQueryKeyValue, row);
      SplitHeads(Apply(kQueryKeyValue), head_values_, Head(0, row));
    }
    for (int head = 0; head < heads_; ++head)
      InFloat(kQueryKeyValue) ? AttendInFloat(head) : Attend(head);
    for (int row = 0; row < rows_; row += kChunk) {
      FeedAttended(row);
      AddRows(Apply(kAttentionOutput), &tokens_(row, 0));
      FeedNormalised(kMlpUp, row);
      FeedActivated(Apply(kMlpUp));
      AddRows(Apply(kMlpDown), &tokens_(row, 0));
    }
  }

 private:
  template <class T>
  using Buffer = hwy::AlignedFreeUniquePtr<T[]>;  // NOLINT(modernize-avoid-c-arrays)

  bool InFloat(BlockLayer which) const {
    return options_.floats[which] && !layers_.blocks[block_][which].panels.empty();
  }

  // Each of the Feed methods prepares a chunk's inputs, in the precision of the layer to come.
  void FeedNormalised(BlockLayer which, int row) {
    if (InFloat(which)) {
      float_inputs_.resize(kChunk, width_);
      NormaliseRows(tokens_.middleRows(row, kChunk), float_inputs_);
    } else {
      NormaliseAndQuantiseRows(&tokens_(row, 0), width_, inputs_);
    }
  }

  void FeedAttended(int row) {
    if (InFloat(kAttentionOutput)) {
      float_inputs_ = attended_.middleRows(row, kChunk);
    } else {
      QuantiseRows(&attended_(row, 0), width_, inputs_);
    }
  }

  void FeedActivated(const LayerSums& sums) {
    if (InFloat(kMlpDown)) {
      float_inputs_.resize(kChunk, sums.width);
      ActivateRows(sums, float_inputs_.data());
    } else {
      ActivateAndQuantiseRows(sums, scratch_.get(), inputs_);
    }
  }

  LayerSums Apply(BlockLayer which) {
    const ByteLayer& layer = blocks_[block_][which];
    const PackedLayer& packed = layers_.blocks[block_][which];
    LayerSums sums{inputs_,
                   static_cast<int>(layer.bias.size()),
                   sums_.get(),
                   layer.scales.data(),
                   packed.weight_totals.data(),
                   layer.bias.data()};
    if (InFloat(which)) {
      float_sums_.resize(kChunk, sums.width);
      for (int i = 0; const Matrix& panel : packed.panels)
        MultiplyInto(float_inputs_, panel, float_sums_.middleCols(kPanel * i++, kPanel));
      sums.floats = float_sums_.data();
    } else {
      runners_[which].Run(inputs_.bytes, packed.weights, sums_.get());
    }
    return sums;
  }

  // The queries of every head come first, then the keys, then the values.
  float* Head(int index, int row = 0) const {
    return &heads_data_[index * head_values_ + row * kHeadWidth];
  }

  // The keys' mean adds a constant to all of a query's scores, so the softmax cancels it.
  void Attend(int head) {
    ByteColumns keys{head_bytes_.data()};
    QuantiseColumns(Head(heads_ + head), used_, keys);
    TotalRows(keys.bytes, used_, kHeadWidth, key_totals_.data());
    attention_.scoring.PackInto(keys.bytes, keys_);
    ByteColumns values{head_bytes_.data()};
    QuantiseColumns(Head(2 * heads_ + head), used_, values);
    attention_.mixing.PackInto(values.bytes, values_);

    for (int row = 0; row < rows_; row += kChunk) {
      float* queries = Head(head, row);
      for (int i = 0; i < kChunk * kHeadWidth; i += kHeadWidth)
        std::transform(keys.steps.begin(), keys.steps.end(), queries + i, queries + i,
                       std::multiplies());
      QuantiseRows(queries, kHeadWidth, inputs_);
      scoring_.Run(inputs_.bytes, keys_, sums_.get());
      SoftmaxAndQuantiseRows(
          {inputs_, key_count_, sums_.get(), nullptr, key_totals_.data(), mask_.data()},
          scratch_.get(), inputs_);
      mixing_.Run(inputs_.bytes, values_, sums_.get());
      MixValues(inputs_, sums_.get(), values, &attended_(row, head * kHeadWidth), width_);
    }
  }

  void AttendInFloat(int head) {
    using Rows = Eigen::Map<const Matrix>;
    constexpr float kLeastExponent = -60;  // Smaller powers would make slow, subnormal products.
    const Matrix keys = Rows(Head(heads_ + head), used_, kHeadWidth).transpose();
    for (int row = 0; row < rows_; row += kChunk) {
      Matrix shares = Multiply(Rows(Head(head, row), kChunk, kHeadWidth), keys);
      for (auto query : shares.rowwise()) {
        query =
            ((query.array() - query.maxCoeff()).max(kLeastExponent) * std::numbers::ln2_v<float>)
                .exp();
        query /= query.sum();
      }
      MultiplyInto(shares, Rows(Head(2 * heads_ + head), used_, kHeadWidth),
                   attended_.block(row, head * kHeadWidth, kChunk, kHeadWidth));
    }
  }

  const std::span<const BlockWeights> blocks_;
  const BlockOptions options_;
  int block_ = 0;
  Matrix& tokens_;
  const int used_;
  const int rows_ = tokens_.rows();
  const int key_count_ = RoundUp(used_, kHeadWidth);
  const int width_ = tokens_.cols();
  const int heads_ = width_ / kHeadWidth;
  const int widest_row_ = std::max(4 * width_, key_count_);
  const int head_values_ = rows_ * kHeadWidth;

  const LayerKernels& layers_;
  const AttentionKernels& attention_;
  std::vector<Int8Matmul::Runner> runners_{layers_.matmuls.begin(), layers_.matmuls.end()};
  Int8Matmul::Runner scoring_{attention_.scoring};
  Int8Matmul::Runner mixing_{attention_.mixing};
  dnnl::memory keys_ = attention_.scoring.Allocate();
  dnnl::memory values_ = attention_.mixing.Allocate();

  const Buffer<uint8_t> bytes_ = hwy::AllocateAligned<uint8_t>(kChunk * widest_row_);
  const Buffer<int32_t> sums_ = hwy::AllocateAligned<int32_t>(kChunk * widest_row_);
  const Buffer<float> scratch_ = hwy::AllocateAligned<float>(widest_row_);
  const Buffer<float> heads_data_ = hwy::AllocateAligned<float>(3 * heads_ * head_values_);
  std::vector<int8_t> head_bytes_ = std::vector<int8_t>(key_count_ * kHeadWidth);
  hwy::AlignedVector<float> key_totals_ = hwy::AlignedVector<float>(key_count_);
  hwy::AlignedVector<float> mask_ = hwy::AlignedVector<float>(key_count_);
  std::array<float, kChunk> offsets_{};
  std::array<float, kChunk> steps_{};

  const ByteRows inputs_{kChunk, options_.largest_byte, bytes_.get(), offsets_.data(),
                         steps_.data()};
  Matrix attended_{rows_, width_};
  Matrix float_inputs_;
  Matrix float_sums_;
};

}  // namespace

class BlockRunner::Kernels {
 public:
  explicit Kernels(std::span<const BlockWeights> weights) : blocks(weights), layers(weights) {}

  const AttentionKernels& Attention(int keys) {
    const std::scoped_lock lock(mutex_);
    return attention_.try_emplace(keys, keys).first->second;
  }

  const std::span<const BlockWeights> blocks;
  const LayerKernels layers;

 private:
  std::mutex mutex_;
  std::map<int, AttentionKernels> attention_;
};

BlockRunner::BlockRunner(std::span<const BlockWeights> blocks)
    : kernels_(std::make_unique<Kernels>(blocks)) {}

BlockRunner::~BlockRunner() = default;

int BlockRunner::PaddedRows(int used) { return RoundUp(used, kChunk); }

void BlockRunner::Run(Matrix& tokens, int used, absl::FunctionRef<void(int block)> after,
                      const BlockOptions& options) const {
  Pass pass(kernels_->blocks, kernels_->layers, kernels_->Attention(RoundUp(used, kHeadWidth)),
            options, tokens, used);
  for (int block = 0; block < kernels_->blocks.size(); ++block) {
    pass.RunBlock(block);
    after(block);
  }
}

void NormaliseRows(const MatrixRef& rows, Eigen::Ref<Matrix> out) {
  for (int row = 0; row < rows.rows(); ++row) {
    const auto centred = rows.row(row).array() - rows.row(row).mean();
    out.row(row) = centred * (1 / std::sqrt(centred.square().mean() + 1e-6f));
  }
}

}  // namespace fathom
