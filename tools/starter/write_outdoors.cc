// Writes rendered outdoor scenes as a data set, for tools/adapters.
#include <absl/strings/str_format.h>

#include "common/flags.h"
#include "common/run.h"
#include "engine/base/parallel.h"
#include "engine/io/formats/encode.h"
#include "engine/io/results/outputs.h"
#include "tools/starter/outdoors.h"

namespace fathom {
namespace {

constexpr int kSeeds = 1000;
constexpr double kCentimetresPerMetre = 100;  // In millimetres, the sky would not fit 16 bits.

absl::Status WriteOutdoors(const fs::path& folder) {
  Outputs outputs({"fathom-make-outdoors", /*overwrite=*/false, folder});
  RETURN_IF_ERROR(CreateFolders(folder));
  std::vector<Pair> pairs(kSeeds);
  ParallelFor(kSeeds, [&](int seed) { pairs[seed] = RenderOutdoors(seed); });
  std::string list = "image,depth,scene\n";
  for (int seed = 0; seed < kSeeds; ++seed) {
    const Pair& pair = pairs[seed];
    // The tuner stacks images of one size, and crops other shapes from them.
    if (3 * pair.depth_m.cols != 4 * pair.depth_m.rows) continue;
    ASSIGN_OR_RETURN(const std::string image, EncodeImage(".jpg", pair.frame.image.pixels));
    ASSIGN_OR_RETURN(const std::string depth, EncodePng16(pair.depth_m, kCentimetresPerMetre));
    RETURN_IF_ERROR(outputs.Write(folder / absl::StrCat(seed, ".jpg"), image));
    RETURN_IF_ERROR(outputs.Write(folder / absl::StrCat(seed, ".png"), depth));
    absl::StrAppendFormat(&list, "%d.jpg,%d.png,%d\n", seed, seed, seed);
  }
  return outputs.Write(folder / "pairs.csv", list);
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  std::filesystem::path folder;
  CLI::App app("Renders outdoor scenes, with depth in centimetres.", "fathom-make-outdoors");
  app.add_option("FOLDER", folder, "The data set to write")->required();
  return fathom::RunProgram(app, argc, argv, [&] { return fathom::WriteOutdoors(folder); });
}
