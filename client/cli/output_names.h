// Where `fathom estimate` writes.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "client/cli/inputs.h"
#include "client/cli/output_formats.h"

namespace fathom {

// A base is the path that a format's suffix is added to.
struct OutputName {
  fs::path base;
  std::vector<fs::path> shorter_bases;  // Where earlier runs may have put this input's results.
  std::optional<fs::path> gave_way_to;  // The image of an earlier run that has the usual name.
};

// Normally `out`/<stem>. Inputs whose results would collide, with each other's or with those of an
// earlier run, keep their extensions, and then as many of their folders' names as it takes. An
// input that has results under such a name keeps it. No two inputs have the same base.
std::vector<OutputName> NameOutputs(std::span<const Input> inputs,
                                    std::span<const OutputFormat> formats, const fs::path& out,
                                    Outputs& outputs);

// Whether a result with this origin was made from the file `image`, as it is now or as it was.
bool IsResultOf(const Origin& origin, const fs::path& image);

// Another image with the stem of `image`, if it still exists and has a result at `base`.
std::optional<fs::path> OtherImageAt(const fs::path& base, const fs::path& image, Outputs& outputs);

}  // namespace fathom
