#include "engine/backbone/backbone.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <hwy/aligned_allocator.h>
#include <numeric>

#include "engine/backbone/embed.h"
#include "engine/backbone/product.h"
#include "engine/backbone/rows.h"

namespace fathom {
namespace {

// Every image runs at this many rows, the unused ones masked, so one set of kernels serves all.
constexpr int kRows = 448;
// Rows that go through a layer together, so that what lies between products stays in the cache.
constexpr int kChunk = 112;
constexpr int kHeadValues = kRows * kHeadWidth;

Product LayerProduct(const ByteLayer& layer) {
  return Product({kChunk, static_cast<int>(layer.weights.cols()),
                  static_cast<int>(layer.weights.rows()), /*right_is_transposed=*/true});
}

}  // namespace

struct Backbone::Prepared {
  struct Layer {
    dnnl::memory packed;
    RowVector weight_totals;
  };

  explicit Prepared(const BackboneWeights& weights) {
    for (const ByteLayer& layer : weights.blocks[0]) products.push_back(LayerProduct(layer));
    for (const auto& block : weights.blocks) {
      auto& layers = blocks.emplace_back();
      for (int i = 0; i < kBlockLayers; ++i) {
        RowVector totals(block[i].weights.rows());
        for (int row = 0; row < totals.size(); ++row) {
          const auto values = block[i].weights.row(row);
          totals[row] = std::accumulate(values.data(), values.data() + values.size(), 0);
        }
        layers[i] = {products[i].Allocate(), totals.cwiseProduct(block[i].scales)};
        products[i].PackInto(block[i].weights.data(), layers[i].packed);
      }
    }
  }

  const Product scoring{{kChunk, kHeadWidth, kRows, /*right_is_transposed=*/true}};
  const Product mixing{{kChunk, kRows, kHeadWidth, /*right_is_transposed=*/false}};
  std::vector<Product> products;  // For each BlockLayer.
  std::vector<std::array<Layer, kBlockLayers>> blocks;
};

// One image's way through the blocks.
class Backbone::Pass {
 public:
  Pass(const Backbone& backbone, Matrix& tokens, int used)
      : weights_(backbone.weights_),
        prepared_(*backbone.prepared_),
        tokens_(tokens),
        used_(used),
        runners_(prepared_.products.begin(), prepared_.products.end()) {
    std::fill(mask_.begin() + used, mask_.end(), -1e30f);
  }

  void RunBlock(int block) {
    for (int row = 0; row < kRows; row += kChunk) {
      NormaliseAndRoundRows(&tokens_(row, 0), width_, inputs_);
      SplitHeads(Apply(block, kQueryKeyValue), kHeadValues, Head(0, row));
    }
    for (int head = 0; head < heads_; ++head) Attend(head);
    for (int row = 0; row < kRows; row += kChunk) {
      RoundRows(&attended_(row, 0), width_, inputs_);
      AddRows(Apply(block, kMerge), &tokens_(row, 0));
      NormaliseAndRoundRows(&tokens_(row, 0), width_, inputs_);
      ActivateAndRoundRows(Apply(block, kExpand), spare_.get(), inputs_);
      AddRows(Apply(block, kContract), &tokens_(row, 0));
    }
  }

 private:
  template <class T>
  using Buffer = hwy::AlignedFreeUniquePtr<T[]>;  // NOLINT(modernize-avoid-c-arrays)

  LayerSums Apply(int block, BlockLayer which) {
    const ByteLayer& layer = weights_.blocks[block][which];
    const Prepared::Layer& prepared = prepared_.blocks[block][which];
    runners_[which].Run(inputs_.bytes, prepared.packed, sums_.get());
    return {inputs_,
            static_cast<int>(layer.bias.size()),
            sums_.get(),
            layer.scales.data(),
            prepared.weight_totals.data(),
            layer.bias.data()};
  }

  // The queries of every head come first, then the keys, then the values.
  float* Head(int index, int row = 0) const {
    return &heads_data_[index * kHeadValues + row * kHeadWidth];
  }

  // The keys' mean adds the same to all of a query's scores, and so drops out.
  void Attend(int head) {
    ByteColumns keys{head_bytes_.data()};
    RoundColumns(Head(heads_ + head), used_, keys);
    TotalRows(keys.bytes, used_, key_totals_.data());
    prepared_.scoring.PackInto(keys.bytes, keys_);
    ByteColumns values{head_bytes_.data()};
    RoundColumns(Head(2 * heads_ + head), used_, values);
    prepared_.mixing.PackInto(values.bytes, values_);

    for (int row = 0; row < kRows; row += kChunk) {
      float* queries = Head(head, row);
      for (int i = 0; i < kChunk * kHeadWidth; i += kHeadWidth)
        std::transform(keys.steps.begin(), keys.steps.end(), queries + i, queries + i,
                       std::multiplies());
      RoundRows(queries, kHeadWidth, inputs_);
      scoring_.Run(inputs_.bytes, keys_, sums_.get());
      SoftmaxAndRoundRows({inputs_, kRows, sums_.get(), nullptr, key_totals_.data(), mask_.data()},
                          spare_.get(), inputs_);
      mixing_.Run(inputs_.bytes, values_, sums_.get());
      MixValues(inputs_, sums_.get(), values, &attended_(row, head * kHeadWidth), width_);
    }
  }

  const BackboneWeights& weights_;
  const Prepared& prepared_;
  Matrix& tokens_;
  const int used_;
  const int width_ = weights_.width();
  const int heads_ = width_ / kHeadWidth;

  std::vector<Product::Runner> runners_;
  Product::Runner scoring_{prepared_.scoring};
  Product::Runner mixing_{prepared_.mixing};
  dnnl::memory keys_ = prepared_.scoring.Allocate();
  dnnl::memory values_ = prepared_.mixing.Allocate();

  const Buffer<uint8_t> bytes_ = hwy::AllocateAligned<uint8_t>(kChunk * 4 * width_);
  const Buffer<int32_t> sums_ = hwy::AllocateAligned<int32_t>(kChunk * 4 * width_);
  const Buffer<float> spare_ = hwy::AllocateAligned<float>(4 * width_);
  const Buffer<float> heads_data_ = hwy::AllocateAligned<float>(3 * heads_ * kHeadValues);
  std::vector<int8_t> head_bytes_ = std::vector<int8_t>(kHeadValues);
  alignas(64) std::array<float, kRows> key_totals_{};
  alignas(64) std::array<float, kRows> mask_{};
  std::array<float, kChunk> offsets_{};
  std::array<float, kChunk> steps_{};

  const ByteRows inputs_{kChunk, LargestByte(), bytes_.get(), offsets_.data(), steps_.data()};
  Matrix attended_{kRows, width_};
};

Grid TokenGrid(cv::Size image_size) {
  constexpr int kMostCells = kRows - 1;
  constexpr double kMostAspect = 6;  // Beyond it, the image is squeezed.
  const double aspect = std::clamp(image_size.aspectRatio(), 1 / kMostAspect, kMostAspect);
  const int shorter = std::lround(std::sqrt(kMostCells / std::max(aspect, 1 / aspect)));
  const int longer = kMostCells / shorter;
  return aspect >= 1 ? Grid{longer, shorter} : Grid{shorter, longer};
}

Backbone::Backbone(BackboneWeights weights) : weights_(std::move(weights)) {}

Backbone::~Backbone() = default;

Tokens Backbone::Run(const cv::Mat3b& image, Grid grid) const {
  std::call_once(preparing_, [this] { prepared_ = std::make_unique<Prepared>(weights_); });
  const int width = weights_.width();
  Matrix rows = EmbedImage(weights_, image, grid, kRows);
  Pass pass(*this, rows, 1 + grid.cells());
  Tokens tokens{grid, Matrix(grid.cells(), kTaps * width), RowVector(kTaps * width)};
  const int first_tap = weights_.blocks.size() - kTaps;
  for (int block = 0; block < first_tap; ++block) pass.RunBlock(block);
  for (int tap = 0; tap < kTaps; ++tap) {
    pass.RunBlock(first_tap + tap);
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
