#include "engine/stages/backbone/blocks.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <hwy/aligned_allocator.h>

#include "engine/base/team.h"

namespace fathom {
namespace {

constexpr int RoundUp(int count, int step) { return (count + step - 1) / step * step; }

// Eigen's own matrices do not start on a cache line, which would split every load in two.
template <class T>
class Aligned {
 public:
  explicit Aligned(int64_t count) : values_(hwy::AllocateAligned<T>(count)) {
    if (values_ == nullptr) throw std::bad_alloc();
  }
  T* At(int64_t index = 0) const { return values_.get() + index; }

 private:
  hwy::AlignedFreeUniquePtr<T[]> values_;  // NOLINT(modernize-avoid-c-arrays)
};

void Transpose(const MatrixRef& from, Eigen::Ref<Matrix> to) {
  const auto view = [](const auto& matrix) {
    return cv::Mat(matrix.rows(), matrix.cols(), CV_32F, const_cast<float*>(matrix.data()),
                   matrix.outerStride() * sizeof(float));
  };
  cv::transpose(view(from), view(to));
}

// Holds adjacent tokens that go through the layers together.
struct Chunk {
  int first_token;
  Columns state;
  Columns queries;  // Attention replaces them with its results.
};

// Holds what one thread needs to take a chunk through a block.
struct Workspace {
  Workspace(int columns, int rows, int largest_level)
      : levels(columns * rows),
        sums(columns * rows),
        floats(columns * rows),
        inputs{columns, largest_level, levels.At()} {}

  Columns Floats(int rows) const { return {floats.At(), rows, inputs.count}; }

  Aligned<uint8_t> levels;
  Aligned<int32_t> sums;
  Aligned<float> floats;
  ByteColumns inputs;
};

}  // namespace

// Takes one image's tokens through the blocks. Chunks meet only in attention's keys and values.
class BlockRunner::Pass {
 public:
  Pass(const BlockRunner& runner, const Matrix& tokens, const BlockOptions& options)
      : runner_(runner), options_(options), tokens_(tokens) {
    const int steps = columns_ / kByteColumnStep;
    const int fewest = RoundUp(columns_, kChunkTokens) / kChunkTokens;
    const int count = std::min(steps, RoundUp(fewest, SpreadWidth()));
    // The larger chunks come first, so that the threads finish together.
    for (int i = 0, first = 0; i < count; ++i) {
      const int size = (steps / count + (i < steps % count)) * kByteColumnStep;
      chunks_.push_back({first,
                         {state_.At(first * width_), width_, size},
                         {queries_.At(first * width_), width_, size}});
      first += size;
    }
  }

  void Run(absl::FunctionRef<void(const BlockOutput&)> after) {
    const int blocks = runner_.blocks_.size();
    ForEachChunk([&](Chunk& chunk, Workspace& work) {
      chunk.state.setZero();
      Transpose(tokens_.middleRows(chunk.first_token, TokensOf(chunk)),
                chunk.state.leftCols(TokensOf(chunk)));
      Project(0, chunk, work);
    });
    for (int block = 0; block < blocks; ++block) {
      const bool in_float = InFloat(block, kQueryKeyValue);
      if (in_float) {
        ForEachChunk([&](Chunk& chunk, Workspace& /*work*/) { AttendInFloat(chunk); });
      } else {
        Spread(heads_, [&](int head) { QuantiseHead(head); });
      }
      // The float keys and values are now free, so each chunk goes on into the next block.
      ForEachChunk([&](Chunk& chunk, Workspace& work) {
        if (!in_float) Attend(chunk, work);
        FinishBlock(block, chunk, work);
        after({block, chunk.first_token, TokensOf(chunk), chunk.state});
        if (block + 1 < blocks) Project(block + 1, chunk, work);
      });
    }
  }

 private:
  int TokensOf(const Chunk& chunk) const {
    return std::min<int>(chunk.state.cols(), used_ - chunk.first_token);
  }

  void ForEachChunk(absl::FunctionRef<void(Chunk&, Workspace&)> task) {
    Spread(chunks_.size(), [&](int i) {
      Workspace work(chunks_[i].state.cols(), std::max(4 * width_, columns_),
                     options_.largest_level);
      task(chunks_[i], work);
    });
  }

  bool InFloat(int block, BlockLayer which) const {
    return options_.floats[which] && runner_.blocks_[block][which].floats.size() > 0;
  }

  // Calls `use` with each panel of a layer's outputs, and its first row. A float layer reads
  // `floats`, and any other reads `work.inputs`.
  void Apply(int block, BlockLayer which, const Columns& floats, Workspace& work,
             absl::FunctionRef<void(const Panel&, int row)> use) const {
    const ByteLayer& layer = runner_.blocks_[block][which];
    const int inputs = layer.weights.cols();
    // The product is whole before any use, which may overwrite `floats`.
    const Matrix product = InFloat(block, which) ? Multiply(layer.floats, floats) : Matrix();
    for (int row = 0; row < layer.bias.size(); row += kPanelRows) {
      if (product.size() == 0) {
        ByteProduct({&layer.weights(row, 0), inputs, kQuad, kPanelRows, inputs / kQuad,
                     work.inputs.levels, work.inputs.count, work.sums.At()});
      }
      use({work.inputs, work.sums.At(), &layer.scales[row],
           &runner_.weight_totals_[block][which][row], &layer.bias[row],
           product.size() == 0 ? nullptr : &product(row, 0)},
          row);
    }
  }

  void ApplyAfterNorm(int block, BlockLayer which, const Chunk& chunk, Workspace& work,
                      absl::FunctionRef<void(const Panel&, int row)> use) const {
    InFloat(block, which) ? Normalise(chunk.state, work.Floats(width_))
                          : NormaliseAndQuantise(chunk.state, work.inputs);
    Apply(block, which, work.Floats(width_), work, use);
  }

  void Project(int block, Chunk& chunk, Workspace& work) {
    ApplyAfterNorm(block, kQueryKeyValue, chunk, work, [&](const Panel& panel, int row) {
      if (row < width_) {
        StorePanel(panel, &chunk.queries(row, 0), chunk.queries.cols());
      } else {
        StorePanel(panel, &Head((row - width_) / kHeadWidth)(0, chunk.first_token), columns_);
      }
    });
  }

  void FinishBlock(int block, Chunk& chunk, Workspace& work) const {
    const auto add = [&](const Panel& panel, int row) { AddPanel(panel, &chunk.state(row, 0)); };
    if (!InFloat(block, kAttentionOutput)) Quantise(chunk.queries, work.inputs);
    Apply(block, kAttentionOutput, chunk.queries, work, add);

    Columns hidden = work.Floats(4 * width_);
    alignas(64) PerToken highest{};
    ApplyAfterNorm(block, kMlpUp, chunk, work, [&](const Panel& panel, int row) {
      ActivatePanel(panel, &hidden(row, 0), highest);
    });
    if (!InFloat(block, kMlpDown)) QuantiseActivated(hidden, highest, work.inputs);
    Apply(block, kMlpDown, hidden, work, add);
  }

  // The keys of every head come first, and then the values.
  Columns Head(int index) const {
    return {keys_and_values_.At(index * kHeadWidth * columns_), kHeadWidth, columns_};
  }

  static Columns QueriesOf(Chunk& chunk, int head) {
    return {&chunk.queries(head * kHeadWidth, 0), kHeadWidth, chunk.queries.cols()};
  }

  void QuantiseHead(int head) {
    for (const int index : {head, heads_ + head})
      byte_heads_[index].bytes = head_bytes_.At(index * kHeadWidth * columns_);
    QuantiseKeys(Head(head), used_, byte_heads_[head], key_totals_.At(head * columns_));
    QuantiseValues(Head(heads_ + head), used_, byte_heads_[heads_ + head]);
  }

  // The keys' mean adds a constant to all of a query's scores, so the softmax cancels it.
  void Attend(Chunk& chunk, Workspace& work) const {
    ByteColumns& inputs = work.inputs;
    for (int head = 0; head < heads_; ++head) {
      const ByteHead& keys = byte_heads_[head];
      const ByteHead& values = byte_heads_[heads_ + head];
      Columns queries = QueriesOf(chunk, head);
      QuantiseQueries(queries, keys, inputs);
      ByteProduct({keys.bytes, kQuad, int64_t{kQuad} * columns_, RoundUp(used_, kByteRowStep),
                   kHeadWidth / kQuad, inputs.levels, inputs.count, work.sums.At()});
      SoftmaxAndQuantise(work.sums.At(), key_totals_.At(head * columns_), used_, work.floats.At(),
                         inputs);
      ByteProduct({values.bytes, columns_, kQuad, kHeadWidth, RoundUp(used_, kQuad) / kQuad,
                   inputs.levels, inputs.count, work.sums.At()});
      MixValues(work.sums.At(), values, inputs, queries.data());
    }
  }

  void AttendInFloat(Chunk& chunk) const {
    constexpr float kLeastExponent = -60;  // Smaller powers would make slow, subnormal products.
    for (int head = 0; head < heads_; ++head) {
      Matrix shares = Multiply(Head(head).leftCols(used_).transpose(), QueriesOf(chunk, head));
      const RowVector highest = shares.colwise().maxCoeff();
      RowVector total = RowVector::Zero(shares.cols());
      for (auto key : shares.rowwise()) {
        key = ((key - highest).array().max(kLeastExponent) * std::numbers::ln2_v<float>).exp();
        total += key;
      }
      shares.array().rowwise() /= total.array();
      MultiplyInto(Head(heads_ + head).leftCols(used_), shares, QueriesOf(chunk, head));
    }
  }

  const BlockRunner& runner_;
  const BlockOptions options_;
  const Matrix& tokens_;
  const int used_ = tokens_.rows();
  const int columns_ = RoundUp(used_, kByteColumnStep);
  const int width_ = tokens_.cols();
  const int heads_ = width_ / kHeadWidth;

  const Aligned<float> state_{width_ * columns_};
  const Aligned<float> queries_{width_ * columns_};
  const Aligned<float> keys_and_values_{2 * width_ * columns_};
  const Aligned<int8_t> head_bytes_{2 * width_ * columns_};
  const Aligned<float> key_totals_{heads_ * columns_};
  std::vector<ByteHead> byte_heads_ = std::vector<ByteHead>(2 * heads_);
  std::vector<Chunk> chunks_;
};

void BlockOutput::CopyInto(Eigen::Ref<Matrix> out) const {
  Transpose(state.leftCols(tokens), out.middleRows(first_token, tokens));
}

void BlockOutput::NormaliseInto(Eigen::Ref<Matrix> out) const {
  const Aligned<float> memory(state.size());
  const Columns normalised(memory.At(), state.rows(), state.cols());
  Normalise(state, normalised);
  BlockOutput{block, first_token, tokens, normalised}.CopyInto(out);
}

BlockRunner::BlockRunner(std::span<const BlockWeights> blocks)
    : blocks_(blocks), weight_totals_(blocks.size()) {
  for (size_t block = 0; block < blocks.size(); ++block) {
    for (int i = 0; i < kBlockLayers; ++i) {
      const ByteLayer& layer = blocks[block][i];
      weight_totals_[block][i] = layer.scales;
      for (int row = 0; row < layer.weights.rows(); ++row)
        weight_totals_[block][i][row] *= SumOfBytes(&layer.weights(row, 0), layer.weights.cols());
    }
  }
}

void BlockRunner::Run(const Matrix& tokens, absl::FunctionRef<void(const BlockOutput&)> after,
                      const BlockOptions& options) const {
  Pass(*this, tokens, options).Run(after);
}

}  // namespace fathom
