// Convolves feature maps with 3x3 filters by Winograd's F(4x4, 3x3) (Lavin and Gray, 2016), which
// needs a quarter of the direct method's multiplications.
#pragma once

#include <absl/functional/function_ref.h>

#include "engine/simd/matrix.h"

namespace fathom {

// The stride is 1, and the border is padded with zeros. Threads may share a Convolution.
class Convolution {
 public:
  // One line of a feature map has a row for each pixel, and a column for each channel.
  using Line = Eigen::Map<Matrix>;
  using LineFunction = absl::FunctionRef<void(int y, Line line)>;

  static constexpr int kChannelStep = 16;  // Both numbers of channels must be multiples of this.

  // `weights` has a column for each output, and its rows run over y, then x, then the input.
  Convolution(const Matrix& weights, RowVector bias);

  // Calls `read` to fill each line of the input, and `write` with each line of the output, in order
  // from the top, so that a large map need never be held whole. Line y is read before it is
  // written.
  void Run(cv::Size size, LineFunction read, LineFunction write) const;

 private:
  Matrix transformed_;  // A matrix of inputs by outputs for each of a tile's 36 points, stacked.
  RowVector bias_;
};

}  // namespace fathom
