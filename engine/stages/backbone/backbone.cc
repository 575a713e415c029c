#include "engine/stages/backbone/backbone.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "engine/stages/backbone/blocks.h"
#include "engine/stages/backbone/dpt.h"
#include "engine/stages/backbone/embed.h"

namespace fathom {

// Makes each kernel on first use, so that a program that only runs `fast` never waits for one.
class Backbone::Kernels {
 public:
  explicit Kernels(BackboneWeights weights) : weights_(std::move(weights)) {}

  const BackboneWeights& weights() const { return weights_; }

  const BlockRunner& Blocks() {
    const std::scoped_lock lock(mutex_);
    return blocks_ ? *blocks_ : blocks_.emplace(weights_.blocks);
  }

  const DptHead& Head() {
    const std::scoped_lock lock(mutex_);
    return head_ ? *head_ : head_.emplace(weights_.head);
  }

  // Most images in a row have one shape, so the last grid's positions are kept.
  std::shared_ptr<const Matrix> Positions(Grid grid) {
    const std::scoped_lock lock(mutex_);
    if (grid.size() != positions_size_) {
      positions_ = std::make_shared<const Matrix>(PositionsOn(weights_, grid));
      positions_size_ = grid.size();
    }
    return positions_;
  }

 private:
  const BackboneWeights weights_;
  std::mutex mutex_;
  std::optional<BlockRunner> blocks_;
  std::optional<DptHead> head_;
  std::shared_ptr<const Matrix> positions_;
  cv::Size positions_size_;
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
  const Matrix rows = EmbedImage(weights(), image, grid, *kernels_->Positions(grid));
  Matrix taps(rows.rows(), kTaps * width);
  kernels_->Blocks().Run(rows, [&](const BlockOutput& output) {
    for (int tap = 0; tap < kTaps; ++tap) {
      if (output.block == weights().TappedBlock(tap))
        output.NormaliseInto(taps.middleCols(tap * width, width));
    }
  });
  RowVector whole = taps.row(grid.cells());
  taps.conservativeResize(grid.cells(), Eigen::NoChange);
  return {grid, std::move(taps), std::move(whole)};
}

bool Backbone::has_head() const { return !weights().head.levels.empty(); }

cv::Mat1f Backbone::InverseDepth(const Tokens& tokens) const {
  CV_Assert(has_head());
  return kernels_->Head().InverseDepth(tokens, patch_side());
}

}  // namespace fathom
