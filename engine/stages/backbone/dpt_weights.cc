#include "engine/stages/backbone/dpt_weights.h"

#include <absl/strings/str_cat.h>

#include "engine/io/tensors/safetensors.h"
#include "engine/simd/convolution.h"
#include "engine/stages/backbone/backbone.h"

namespace fathom {
namespace {

// PyTorch orders a filter by output, input and then pixel.
Layer ReadFilter(const Safetensors& file, const std::string& name, int inputs, int pixels) {
  const int outputs = file.Rows(name + ".weight");
  const Matrix stored = file.Read(name + ".weight", outputs, inputs * pixels);
  Layer layer{Matrix(pixels * inputs, outputs), RowVector::Zero(outputs)};
  for (int i = 0; i < stored.cols(); ++i)
    layer.weights.row(i % pixels * inputs + i / pixels) = stored.col(i).transpose();
  if (!name.starts_with("neck.convs.")) layer.bias = file.Read(name + ".bias", 1, outputs);
  return layer;
}

// PyTorch orders a transposed convolution by input, output and then pixel.
Layer ReadEnlarger(const Safetensors& file, const std::string& name, int channels, int pixels) {
  const Matrix stored = file.Read(name + ".weight", channels, channels * pixels);
  Layer layer{Matrix(channels, pixels * channels),
              file.Read(name + ".bias", 1, channels).replicate(1, pixels)};
  for (int i = 0; i < stored.cols(); ++i)
    layer.weights.col(i % pixels * channels + i / pixels) = stored.col(i);
  return layer;
}

DptWeights::Level ReadLevel(const Safetensors& file, int index, int width) {
  DptWeights::Level level;
  const std::string stage = absl::StrCat("neck.reassemble_stage.layers.", index, ".");
  Layer& project = level[kProject] = ReadFilter(file, stage + "projection", width, 1);
  project.bias += Multiply(file.Read("backbone.layernorm.bias", 1, width), project.weights);
  project.weights.array().colwise() *=
      file.Read("backbone.layernorm.weight", width, 1).col(0).array();

  const int channels = project.bias.size();
  const bool last = index == kTaps - 1;
  if (last) {
    level[kResize] = ReadFilter(file, stage + "resize", channels, 9);
  } else if (const int side = kLevelSides[index]; side > 1) {
    level[kResize] = ReadEnlarger(file, stage + "resize", channels, side * side);
  }
  level[kNarrow] = ReadFilter(file, absl::StrCat("neck.convs.", index), channels, 9);

  const int fused = level[kNarrow].bias.size();
  const std::string fusion = absl::StrCat("neck.fusion_stage.layers.", kTaps - 1 - index, ".");
  if (!last) {
    level[kSkipFirst] = ReadFilter(file, fusion + "residual_layer1.convolution1", fused, 9);
    level[kSkipSecond] = ReadFilter(file, fusion + "residual_layer1.convolution2", fused, 9);
  }
  level[kFuseFirst] = ReadFilter(file, fusion + "residual_layer2.convolution1", fused, 9);
  level[kFuseSecond] = ReadFilter(file, fusion + "residual_layer2.convolution2", fused, 9);
  level[kHandOn] = ReadFilter(file, fusion + "projection", fused, 1);
  return level;
}

bool HasShape(const Layer& layer, int64_t inputs, int64_t outputs) {
  return layer.Accepts(inputs) && layer.bias.size() == outputs;
}

bool IsWidth(int64_t channels) { return channels > 0 && channels % Convolution::kChannelStep == 0; }

bool IsLevel(const DptWeights::Level& level, int index, int width, int64_t fused) {
  const int64_t channels = level[kProject].bias.size();
  const bool last = index == kTaps - 1;
  const int pixels = last ? 0 : kLevelSides[index] * kLevelSides[index];
  const auto keeps_width = [&](LevelLayer i) { return HasShape(level[i], 9 * fused, fused); };
  return IsWidth(channels) && HasShape(level[kProject], width, channels) &&
         (pixels <= 1 || HasShape(level[kResize], channels, pixels * channels)) &&
         (last ? HasShape(level[kResize], 9 * channels, channels)
               : keeps_width(kSkipFirst) && keeps_width(kSkipSecond)) &&
         HasShape(level[kNarrow], 9 * channels, fused) && keeps_width(kFuseFirst) &&
         keeps_width(kFuseSecond) && HasShape(level[kHandOn], fused, fused);
}

}  // namespace

bool DptWeights::Consistent(int width) const {
  if (levels.size() != kTaps) return false;
  const int64_t fused = levels[0][kNarrow].bias.size();
  for (int i = 0; i < kTaps; ++i) {
    if (!IsLevel(levels[i], i, width, fused)) return false;
  }
  const int64_t halved = output[0].bias.size();
  const int64_t hidden = output[1].bias.size();
  return IsWidth(fused) && IsWidth(halved) && IsWidth(hidden) &&
         HasShape(output[0], 9 * fused, halved) && HasShape(output[1], 9 * halved, hidden) &&
         HasShape(output[2], hidden, 1) && std::isfinite(max_depth_m) && max_depth_m >= 0;
}

DptWeights ReadDptWeights(const Safetensors& file, int width) {
  if (file.Has("neck.convs.4.weight")) throw std::runtime_error("its neck has over four levels");
  DptWeights weights;
  for (int i = 0; i < kTaps; ++i) weights.levels.push_back(ReadLevel(file, i, width));
  weights.output[0] = ReadFilter(file, "head.conv1", weights.levels[0][kNarrow].bias.size(), 9);
  weights.output[1] = ReadFilter(file, "head.conv2", weights.output[0].bias.size(), 9);
  weights.output[2] = ReadFilter(file, "head.conv3", weights.output[1].bias.size(), 1);
  if (!weights.Consistent(width))
    throw std::runtime_error("its head's widths must agree, and be multiples of 16");
  return weights;
}

}  // namespace fathom
