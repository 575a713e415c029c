// The forward pass of the frozen backbone, with its layers in bytes.
#pragma once

#include <array>
#include <memory>

#include <mutex>
#include <opencv2/core.hpp>

#include "engine/backbone/weights.h"
#include "engine/base/grids.h"

namespace fathom {

// What the backbone makes of an image. Each tap is normalised to zero mean and unit variance.
struct Tokens {
  Grid grid;
  Matrix cells;     // A row for each cell of `grid`: its kTaps taps, side by side.
  RowVector whole;  // The same for the class token.
};

// As many tokens as are afforded, in the image's shape. Each covers kTokenSide pixels of the input.
Grid TokenGrid(cv::Size image_size);

// Immutable, and shared between threads.
class Backbone {
 public:
  // `weights` are consistent.
  explicit Backbone(BackboneWeights weights);
  ~Backbone();

  const BackboneWeights& weights() const { return weights_; }

  // `image` is BGR of any size, and is resized to fit `grid`, which is from TokenGrid().
  Tokens Run(const cv::Mat3b& image, Grid grid) const;

 private:
  struct Prepared;
  class Pass;

  const BackboneWeights weights_;
  // Made by the first run, since a program that only wants `fast` should not wait for it.
  mutable std::once_flag preparing_;
  mutable std::unique_ptr<const Prepared> prepared_;
};

}  // namespace fathom
