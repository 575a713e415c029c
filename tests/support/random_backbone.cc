#include "tests/support/random_backbone.h"

#include <sstream>

#include <absl/strings/str_cat.h>

#include "engine/io/tensors/writer.h"

namespace fathom {

Tensors RandomDinov2(int width, int blocks) {
  cv::RNG random(1);
  Tensors tensors;
  const auto add = [&](const std::string& name, int rows, int columns, float spread,
                       float mean = 0) {
    tensors[name] = Matrix::NullaryExpr(rows, columns,
                                        [&]() -> float { return mean + random.gaussian(spread); });
  };
  const auto linear = [&](const std::string& name, int outputs, int inputs) {
    add(name + ".weight", outputs, inputs, 1.5f / std::sqrt(inputs));
    add(name + ".bias", 1, outputs, 0.2f);
  };
  add("embeddings.cls_token", 1, width, 1);
  add("embeddings.position_embeddings", 1 + 5 * 5, width, 0.5f);
  linear("embeddings.patch_embeddings.projection", width, 3 * 14 * 14);
  for (int i = 0; i < blocks; ++i) {
    const std::string block = absl::StrCat("encoder.layer.", i, ".");
    for (const char* name :
         {"attention.query", "attention.key", "attention.value", "output.dense"}) {
      linear(block + "attention." + name, width, width);
    }
    linear(block + "mlp.fc1", 4 * width, width);
    linear(block + "mlp.fc2", width, 4 * width);
    for (const int half : {1, 2}) {
      add(absl::StrCat(block, "norm", half, ".weight"), 1, width, 0.2f, 1);
      add(absl::StrCat(block, "norm", half, ".bias"), 1, width, 0.2f);
      add(absl::StrCat(block, "layer_scale", half, ".lambda1"), 1, width, 0.5f);
    }
  }
  return tensors;
}

Tensors RandomDepthAnything(int blocks) {
  constexpr int kWidth = 192;
  constexpr int kFused = 32;
  Tensors tensors;
  for (auto& [name, values] : RandomDinov2(kWidth, blocks))
    tensors["backbone." + name] = std::move(values);
  cv::RNG random(2);
  const auto gaussian = [&](int rows, int columns, float spread) -> Matrix {
    return Matrix::NullaryExpr(rows, columns, [&]() -> float { return random.gaussian(spread); });
  };
  const auto filter = [&](const std::string& name, int outputs, int inputs) {
    tensors[name + ".weight"] = gaussian(outputs, inputs, 1 / std::sqrt(inputs));
    tensors[name + ".bias"] = gaussian(1, outputs, 0.2f);
  };
  tensors["backbone.layernorm.weight"] = gaussian(1, kWidth, 1);
  tensors["backbone.layernorm.bias"] = gaussian(1, kWidth, 0.5f);
  for (int i = 0; i < 4; ++i) {
    const int channels = 16 * (1 + i % 3);
    const std::string stage = absl::StrCat("neck.reassemble_stage.layers.", i, ".");
    filter(stage + "projection", channels, kWidth);
    if (i != 2) filter(stage + "resize", channels, channels * std::array{16, 4, 1, 9}[i]);
    tensors[absl::StrCat("neck.convs.", i, ".weight")] = gaussian(kFused, 9 * channels, 0.1f);
    const std::string fusion = absl::StrCat("neck.fusion_stage.layers.", i, ".");
    filter(fusion + "projection", kFused, kFused);
    for (const char* name :
         {"1.convolution1", "1.convolution2", "2.convolution1", "2.convolution2"})
      filter(fusion + "residual_layer" + name, kFused, 9 * kFused);
  }
  filter("head.conv1", kFused / 2, 9 * kFused);
  filter("head.conv2", 16, 9 * kFused / 2);
  filter("head.conv3", 1, 16);
  tensors["head.conv3.bias"](0, 0) = 2;  // Most outputs then pass the last ReLU.
  return tensors;
}

std::string AsSafetensors(const Tensors& tensors) {
  TensorWriter writer;
  for (const auto& [name, values] : tensors) writer.Visit(name, values);
  std::ostringstream file;
  writer.Write(file);
  return file.str();
}

}  // namespace fathom
