#include "engine/stages/backbone/adapters.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <absl/strings/str_cat.h>

#include "engine/stages/backbone/weights.h"

namespace fathom {
namespace {

// Runs `read`, and marks its failure as the adapters' fault rather than the checkpoint's.
auto ReadingAdapters(const auto& read) {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    throw std::invalid_argument(absl::StrCat("the adapters do not fit it: ", error.what()));
  }
}

bool AdaptsBlock(const Safetensors& file, int block) {
  constexpr std::array kLayers = {"attention.attention.qkv", "attention.output.dense", "mlp.fc1",
                                  "mlp.fc2"};
  return std::ranges::any_of(kLayers, [&](const char* layer) {
    return file.Has(absl::StrCat("encoder.layer.", block, ".", layer, ".up"));
  });
}

Safetensors Open(std::string_view bytes, int blocks) {
  Safetensors file(bytes);
  if (AdaptsBlock(file, blocks))
    throw std::runtime_error(absl::StrCat("they have more than its ", blocks, " blocks"));
  for (int block = 0; block < blocks; ++block) {
    if (AdaptsBlock(file, block)) return file;
  }
  throw std::runtime_error("they adapt none of its layers");
}

std::vector<int32_t> ReadAdapterTaps(const Safetensors& file, int blocks) {
  if (!file.Has("taps")) return {};
  const Matrix values = file.Read("taps");
  std::vector<int32_t> taps;
  for (const float value : values.reshaped())
    taps.push_back(value >= 0 && value < blocks && value == std::floor(value) ? value : -1);
  if (!AreTaps(taps, blocks))
    throw std::runtime_error(absl::StrCat("taps must be 4 ascending indices below ", blocks));
  return taps;
}

}  // namespace

AdapterFile::AdapterFile(std::string_view bytes, int blocks)
    : file_(ReadingAdapters([&] { return Open(bytes, blocks); })),
      taps_(ReadingAdapters([&] { return ReadAdapterTaps(file_, blocks); })) {}

void AdapterFile::MergeInto(const std::string& layer, Matrix& weights) const {
  if (!file_.Has(layer + ".down") && !file_.Has(layer + ".up")) return;
  ReadingAdapters([&] {
    const int rank = file_.Rows(layer + ".down");
    const Matrix down = file_.Read(layer + ".down", rank, weights.cols());
    weights += Multiply(file_.Read(layer + ".up", weights.rows(), rank), down);
  });
}

}  // namespace fathom
