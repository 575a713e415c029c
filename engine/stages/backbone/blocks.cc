#include "engine/stages/backbone/blocks.h"

#include <algorithm>
#include <optional>

#include "engine/base/team.h"
#include "engine/stages/backbone/attention.h"

namespace fathom {
namespace {

void Transpose(const MatrixRef& from, Eigen::Ref<Matrix> to) {
  const auto view = [](const auto& matrix) {
    return cv::Mat(matrix.rows(), matrix.cols(), CV_32F, const_cast<float*>(matrix.data()),
                   matrix.outerStride() * sizeof(float));
  };
  cv::transpose(view(from), view(to));
}

// Holds a layer's inputs for one chunk, in the precision of that layer.
struct LayerInputs {
  LayerInputs(int rows, int columns, int largest_level)
      : levels(columns * rows),
        floats(columns * rows),
        bytes{columns, largest_level, levels.At()} {}

  Columns Floats(int rows) const { return {floats.At(), rows, bytes.count}; }

  Aligned<uint8_t> levels;
  Aligned<float> floats;
  ByteColumns bytes;
};

// Holds adjacent tokens that go through the layers together.
struct Chunk {
  int first_token;
  Columns state;
  Columns attended;
  LayerInputs normalised;  // Every head of attention reads these.
};

}  // namespace

// Takes one image's tokens through the blocks. Attention runs a head at a time, and all else a
// chunk at a time, so that what lies between two matrix multiplications stays in the cache.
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
                         {attended_.At(first * width_), width_, size},
                         {width_, size, options.largest_level}});
      first += size;
    }
  }

  void Run(absl::FunctionRef<void(const BlockOutput&)> after) {
    const int blocks = runner_.blocks_.size();
    Spread(chunks_.size(), [&](int i) {
      Chunk& chunk = chunks_[i];
      chunk.state.setZero();
      Transpose(tokens_.middleRows(chunk.first_token, TokensOf(chunk)),
                chunk.state.leftCols(TokensOf(chunk)));
      Feed(0, kQueryKeyValue, chunk.state, chunk.normalised);
    });
    for (int block = 0; block < blocks; ++block) {
      Spread(width_ / kHeadWidth, [&](int head) { RunHead(block, head); });
      Spread(chunks_.size(), [&](int i) {
        Chunk& chunk = chunks_[i];
        FinishBlock(block, chunk);
        after({block, chunk.first_token, TokensOf(chunk), chunk.state});
        if (block + 1 < blocks) Feed(block + 1, kQueryKeyValue, chunk.state, chunk.normalised);
      });
    }
  }

 private:
  int TokensOf(const Chunk& chunk) const {
    return std::min<int>(chunk.state.cols(), used_ - chunk.first_token);
  }

  bool InFloat(int block, BlockLayer which) const {
    return options_.floats[which] && runner_.blocks_[block][which].floats.size() > 0;
  }

  // Applies the layer norm before a layer.
  void Feed(int block, BlockLayer which, const Columns& state, LayerInputs& inputs) const {
    InFloat(block, which) ? Normalise(state, inputs.Floats(width_))
                          : NormaliseAndQuantise(state, inputs.bytes);
  }

  // Calls `use` with the panel of a layer's outputs that starts at `row`, for it to write to `out`.
  // A float layer reads `floats`, and any other reads `bytes`.
  void Apply(int block, BlockLayer which, int row, const Columns& floats, const ByteColumns& bytes,
             Eigen::Ref<Matrix> out, absl::FunctionRef<void(const Panel&)> use) const {
    const ByteLayer& layer = runner_.blocks_[block][which];
    alignas(64) std::array<int32_t, size_t{kPanelRows} * kChunkTokens> sums;
    Panel panel{bytes,
                sums.data(),
                &layer.scales[row],
                &runner_.weight_totals_[block][which][row],
                &layer.bias[row],
                out.data(),
                out.outerStride()};
    Matrix product;
    if (InFloat(block, which)) {
      product = Multiply(layer.floats.middleRows(row, kPanelRows), floats);
      panel.floats = product.data();
    } else {
      const int inputs = layer.weights.cols();
      ByteProduct({&layer.weights(row, 0), inputs, kQuad, kPanelRows, inputs / kQuad, bytes.levels,
                   bytes.count, sums.data()});
    }
    use(panel);
  }

  void FinishBlock(int block, Chunk& chunk) const {
    LayerInputs& narrow = chunk.normalised;
    const auto add = [&](BlockLayer which, const Columns& floats, const ByteColumns& bytes) {
      for (int row = 0; row < width_; row += kPanelRows) {
        Apply(block, which, row, floats, bytes, chunk.state.middleRows(row, kPanelRows), AddPanel);
      }
    };
    if (!InFloat(block, kAttentionOutput)) Quantise(chunk.attended, narrow.bytes);
    add(kAttentionOutput, chunk.attended, narrow.bytes);

    Feed(block, kMlpUp, chunk.state, narrow);
    LayerInputs wide(4 * width_, chunk.state.cols(), options_.largest_level);
    Columns hidden = wide.Floats(4 * width_);
    alignas(64) PerToken highest{};
    for (int row = 0; row < hidden.rows(); row += kPanelRows) {
      Apply(block, kMlpUp, row, narrow.Floats(width_), narrow.bytes,
            hidden.middleRows(row, kPanelRows),
            [&](const Panel& panel) { ActivatePanel(panel, highest); });
    }
    if (!InFloat(block, kMlpDown)) QuantiseActivated(hidden, highest, wide.bytes);
    add(kMlpDown, hidden, wide.bytes);
  }

  void RunHead(int block, int head) {
    const Aligned<float> memory(2 * kHeadWidth * columns_);
    Columns keys(memory.At(), kHeadWidth, columns_);
    Columns values(memory.At(keys.size()), kHeadWidth, columns_);
    // The layer's rows are the queries of every head, then the keys, and then the values.
    const auto project = [&](int part, const Chunk& chunk, Eigen::Ref<Matrix> out) {
      Apply(block, kQueryKeyValue, part * width_ + head * kHeadWidth,
            chunk.normalised.Floats(width_), chunk.normalised.bytes, out, StorePanel);
    };
    for (const Chunk& chunk : chunks_)
      project(1, chunk, keys.middleCols(chunk.first_token, chunk.state.cols()));
    for (const Chunk& chunk : chunks_)
      project(2, chunk, values.middleCols(chunk.first_token, chunk.state.cols()));

    std::optional<ByteAttention> bytes;
    if (!InFloat(block, kQueryKeyValue)) bytes.emplace(keys, values, used_, options_.largest_level);
    for (Chunk& chunk : chunks_) {
      // The results take the place of the queries.
      Columns queries(&chunk.attended(head * kHeadWidth, 0), kHeadWidth, chunk.attended.cols());
      project(0, chunk, queries);
      bytes ? bytes->Attend(queries)
            : AttendInFloat(keys.leftCols(used_), values.leftCols(used_), queries);
    }
  }

  const BlockRunner& runner_;
  const BlockOptions options_;
  const Matrix& tokens_;
  const int used_ = tokens_.rows();
  const int columns_ = RoundUp(used_, kByteColumnStep);
  const int width_ = tokens_.cols();
  const Aligned<float> state_{width_ * columns_};
  const Aligned<float> attended_{width_ * columns_};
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
