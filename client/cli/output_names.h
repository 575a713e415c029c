// Where `fathom estimate` writes. No two inputs share a result, and no result replaces an input.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/cli/batch.h"

namespace fathom {

// For each input, the path that its results' suffixes are added to: normally `out`/<stem>. Inputs
// that would collide keep their extensions, and then as many of their folders' names as it takes.
// No two inputs have the same path.
std::vector<fs::path> OutputBases(std::span<const Input> inputs, const fs::path& out);

// Where `out` is or lies inside an input folder, drops the images that an earlier run left there.
void DropEarlierResults(std::vector<Input>& inputs, const fs::path& out);

}  // namespace fathom
