#include "engine/stages/backbone/backbone.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include <hwy/aligned_allocator.h>

#include "engine/stages/backbone/embed.h"
#include "engine/stages/backbone/int8_matmul.h"
#include "engine/stages/backbone/rows.h"

namespace fathom {
namespace {

// This many tokens go through a layer together, so that what lies between two matrix
// multiplications stays in the cache. An image's tokens are padded to whole chunks.
constexpr int kChunk = 112;

constexpr int RoundUp(int count, int step) { return (count + step - 1) / step * step; }

struct PackedLayer {
  dnnl::memory weights;
  RowVector weight_totals;
};

// The layers' kernels serve any number of tokens.
struct LayerKernels {
  explicit LayerKernels(const BackboneWeights& weights) {
    for (const ByteLayer& layer : weights.blocks[0]) {
      matmuls.emplace_back(MatmulShape{kChunk, static_cast<int>(layer.weights.cols()),
                                       static_cast<int>(layer.weights.rows()),
                                       /*right_is_transposed=*/true});
    }
    for (const auto& block : weights.blocks) {
      auto& layers = blocks.emplace_back();
      for (int i = 0; i < kBlockLayers; ++i) {
        const ByteMatrix& bytes = block[i].weights;
        RowVector totals(bytes.rows());
        TotalRows(bytes.data(), bytes.rows(), bytes.cols(), totals.data());
        layers[i] = {matmuls[i].Allocate(), totals.cwiseProduct(block[i].scales)};
        matmuls[i].PackInto(bytes.data(), layers[i].weights);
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
  Pass(auto& kernels, Matrix& tokens, int used)
      : weights_(kernels.weights()),
        tokens_(tokens),
        used_(used),
        layers_(kernels.Layers()),
        attention_(kernels.Attention(key_count_)) {
    std::fill(mask_.begin() + used, mask_.end(), -1e30f);
  }

  void RunBlock(int block) {
    for (int row = 0; row < rows_; row += kChunk) {
      NormaliseAndQuantiseRows(&tokens_(row, 0), width_, inputs_);
      SplitHeads(Apply(block, kQueryKeyValue), head_values_, Head(0, row));
    }
    for (int head = 0; head < heads_; ++head) Attend(head);
    for (int row = 0; row < rows_; row += kChunk) {
      QuantiseRows(&attended_(row, 0), width_, inputs_);
      AddRows(Apply(block, kAttentionOutput), &tokens_(row, 0));
      NormaliseAndQuantiseRows(&tokens_(row, 0), width_, inputs_);
      ActivateAndQuantiseRows(Apply(block, kMlpUp), scratch_.get(), inputs_);
      AddRows(Apply(block, kMlpDown), &tokens_(row, 0));
    }
  }

 private:
  template <class T>
  using Buffer = hwy::AlignedFreeUniquePtr<T[]>;  // NOLINT(modernize-avoid-c-arrays)

  LayerSums Apply(int block, BlockLayer which) {
    const ByteLayer& layer = weights_.blocks[block][which];
    const PackedLayer& packed = layers_.blocks[block][which];
    runners_[which].Run(inputs_.bytes, packed.weights, sums_.get());
    return {inputs_,
            static_cast<int>(layer.bias.size()),
            sums_.get(),
            layer.scales.data(),
            packed.weight_totals.data(),
            layer.bias.data()};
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

  const BackboneWeights& weights_;
  Matrix& tokens_;
  const int used_;
  const int rows_ = tokens_.rows();
  const int key_count_ = RoundUp(used_, kHeadWidth);
  const int width_ = weights_.width();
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

  const ByteRows inputs_{kChunk, LargestByte(), bytes_.get(), offsets_.data(), steps_.data()};
  Matrix attended_{rows_, width_};
};

}  // namespace

// Makes each kernel on first use, so that a program that only runs `fast` never waits for one.
class Backbone::Kernels {
 public:
  explicit Kernels(BackboneWeights weights) : weights_(std::move(weights)) {}

  const BackboneWeights& weights() const { return weights_; }

  const LayerKernels& Layers() {
    const std::scoped_lock lock(mutex_);
    return layers_ ? *layers_ : layers_.emplace(weights_);
  }

  const AttentionKernels& Attention(int keys) {
    const std::scoped_lock lock(mutex_);
    return attention_.try_emplace(keys, keys).first->second;
  }

 private:
  const BackboneWeights weights_;
  std::mutex mutex_;
  std::optional<LayerKernels> layers_;
  std::map<int, AttentionKernels> attention_;
};

Grid TokenGrid(cv::Size image_size, int max_tokens) {
  constexpr double kMaxAspect = 6;  // A more elongated image is squeezed.
  const double aspect = std::clamp(image_size.aspectRatio(), 1 / kMaxAspect, kMaxAspect);
  const int shorter = std::lround(std::sqrt(max_tokens / std::max(aspect, 1 / aspect)));
  const int longer = max_tokens / shorter;
  return aspect >= 1 ? Grid{longer, shorter} : Grid{shorter, longer};
}

Backbone::Backbone(BackboneWeights weights)
    : kernels_(std::make_unique<Kernels>(std::move(weights))) {}

Backbone::~Backbone() = default;

int Backbone::width() const { return weights().width(); }
int Backbone::patch_side() const { return weights().patch_side(); }
std::string_view Backbone::source() const { return weights().source(); }
std::string Backbone::identity() const { return weights().identity(); }
const BackboneWeights& Backbone::weights() const { return kernels_->weights(); }

Tokens Backbone::Run(const cv::Mat3b& image, Grid grid) const {
  const int width = weights().width();
  const int used = 1 + grid.cells();
  Matrix rows = EmbedImage(weights(), image, grid, RoundUp(used, kChunk));
  Pass pass(*kernels_, rows, used);
  Tokens tokens{grid, Matrix(grid.cells(), kTaps * width), RowVector(kTaps * width)};
  for (int tap = 0, block = 0; tap < kTaps; ++tap) {
    while (block <= weights().TappedBlock(tap)) pass.RunBlock(block++);
    for (int row = 0; row <= grid.cells(); ++row) {
      float* out = row == 0 ? tokens.whole.data() : tokens.cells.row(row - 1).data();
      const auto centred = rows.row(row).array() - rows.row(row).mean();
      Eigen::Map<RowVector>(out + tap * width, width) =
          centred * (1 / std::sqrt(centred.square().mean() + 1e-6f));
    }
  }
  return tokens;
}

}  // namespace fathom
