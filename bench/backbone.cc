// Runs a checkpoint in float, in int8 and as it is prepared for use, and prints the times. Beside
// each image it writes the taps and the head's output as raw floats, for checkpoints.py.

#include <iostream>

#include <absl/strings/str_format.h>
#include <CLI/CLI.hpp>
#include <opencv2/imgcodecs.hpp>

#include "bench/timings.h"
#include "common/run.h"
#include "engine/base/statistics.h"
#include "engine/model/backbone_source.h"
#include "engine/stages/backbone/convert.h"

namespace fathom {
namespace {

absl::Status WriteFloats(const std::string& path, const void* values, size_t count) {
  return WriteFile(path, {static_cast<const char*>(values), count * sizeof(float)});
}

std::string FloatLayersOf(const BackboneWeights& weights) {
  std::string names;
  for (size_t block = 0; block < weights.blocks.size(); ++block) {
    for (int i = 0; i < kBlockLayers; ++i) {
      if (weights.blocks[block][i].floats.size() > 0) absl::StrAppend(&names, " ", block, ".", i);
    }
  }
  return names.empty() ? " none" : names;
}

absl::Status Run(std::string_view precision, const Backbone& backbone,
                 const std::vector<std::string>& images) {
  std::vector<double> encoder;
  std::vector<double> head = {0};
  for (const std::string& path : images) {
    const cv::Mat3b image = cv::imread(path);
    const Grid grid{image.cols / backbone.patch_side(), image.rows / backbone.patch_side()};
    if (grid.cells() == 0) return absl::InvalidArgumentError(path + " is not an image");
    const std::string stem = absl::StrCat(path, ".", precision);
    Tokens tokens;
    encoder.push_back(SecondsOf([&] { tokens = backbone.Run(image, grid); }));
    RETURN_IF_ERROR(WriteFloats(stem + ".taps", tokens.cells.data(), tokens.cells.size()));
    if (!backbone.has_head()) continue;
    cv::Mat1f inverse;
    head.resize(encoder.size());
    head.back() = SecondsOf([&] { inverse = backbone.InverseDepth(tokens); });
    RETURN_IF_ERROR(WriteFloats(stem + ".inverse", inverse.data, inverse.total()));
  }
  std::cout << absl::StrFormat("%s: encoder %.1f ms, head %.1f ms\n", precision,
                               1e3 * Quantile(encoder, 0.5), 1e3 * Quantile(head, 0.5));
  return absl::OkStatus();
}

absl::Status Measure(const fs::path& folder, const std::vector<std::string>& images) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(folder / kWeightsFile));
  ASSIGN_OR_RETURN(const std::string config, ReadFile(folder / kConfigFile));
  for (const std::string_view precision : {"float", "int8", "prepared"}) {
    absl::StatusOr<BackboneWeights> weights;
    const double seconds = SecondsOf([&] {
      weights = ConvertDinov2(bytes, {.config = config,
                                      .probe = precision == "prepared" ? ProbeImage() : cv::Mat3b(),
                                      .all_floats = precision == "float"});
    });
    RETURN_IF_ERROR(weights.status());
    std::cout << absl::StrFormat("%s: converted in %.2f s\n", precision, seconds);
    if (precision == "prepared") std::cout << "layers in float:" << FloatLayersOf(*weights) << "\n";
    RETURN_IF_ERROR(Run(precision, Backbone(*std::move(weights)), images));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  std::filesystem::path checkpoint;
  std::vector<std::string> images;
  CLI::App app("Runs a checkpoint at each precision.", "fathom-backbone");
  app.add_option("CHECKPOINT", checkpoint, "A folder in Hugging Face's layout")->required();
  app.add_option("IMAGES", images, "Images whose sides are whole patches")->required();
  return fathom::RunProgram(app, argc, argv, [&] { return fathom::Measure(checkpoint, images); });
}
