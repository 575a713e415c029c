// Chooses the paths that `fathom estimate` writes to.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "client/cli/inputs.h"
#include "common/output_formats.h"
#include "engine/io/results/outputs.h"

namespace fathom {

// A base is the path that a format's suffix is added to.
struct OutputName {
  fs::path base;
  std::vector<fs::path> shorter_bases;    // Earlier runs may have put the results here.
  std::optional<fs::path> name_taken_by;  // This image of an earlier run has the usual name.
};

// Gives each input a distinct base, normally `out`/<stem>. If an input's results would collide with
// another input's or an earlier run's, its base keeps the extension, and then adds as many parent
// folders as needed. An input that already has results under such a longer base keeps that base.
std::vector<OutputName> NameOutputs(std::span<const Input> inputs,
                                    std::span<const OutputFormat> formats, const fs::path& out,
                                    Outputs& outputs);

// Returns whether a result with this origin was made from any version of the file `image`.
bool IsResultOf(const Origin& origin, const fs::path& image);

// Returns a different image with the same stem as `image`, if one still exists and has a result at
// `base`.
std::optional<fs::path> OtherImageAt(const fs::path& base, const fs::path& image, Outputs& outputs);

}  // namespace fathom
