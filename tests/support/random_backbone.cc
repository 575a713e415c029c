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

std::string AsSafetensors(const Tensors& tensors) {
  TensorWriter writer;
  for (const auto& [name, values] : tensors) writer.Visit(name, values);
  std::ostringstream file;
  writer.Write(file);
  return file.str();
}

}  // namespace fathom
