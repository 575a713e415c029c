// Where `fathom estimate` writes.
#pragma once

#include <span>
#include <vector>

#include "client/cli/inputs.h"
#include "client/cli/output_formats.h"

namespace fathom {

// For each input, the path that its results' suffixes are added to: normally `out`/<stem>. Inputs
// whose results would collide keep their extensions, and then as many of their folders' names as
// it takes. No two inputs have the same path.
std::vector<fs::path> OutputBases(std::span<const Input> inputs,
                                  std::span<const OutputFormat> formats, const fs::path& out);

}  // namespace fathom
