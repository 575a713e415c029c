// Pairs images with depth maps, by name or by time.
#pragma once

#include <span>

#include <absl/functional/function_ref.h>

#include "engine/dataset/layouts/pair_files.h"

namespace fathom {

struct Keyed {
  std::string key;
  fs::path file;
};

// Returns the files that have one of `prefixes` and one of `extensions`, in any letter case. A key
// is the rest of the stem.
std::vector<Keyed> KeyedAfter(std::initializer_list<std::string_view> prefixes,
                              std::span<const fs::path> files,
                              std::initializer_list<std::string_view> extensions);

// Pairs each image with the depth map that has the same key, and records the rest as problems.
// Returns the pairs that it added.
std::span<PairFiles> MatchByKey(std::span<const Keyed> images, std::span<const Keyed> depths,
                                Dataset& dataset);

struct Stamped {
  double seconds;
  fs::path file;
  int record = 0;  // Which frame this is, if the file holds many.
};

// Returns the decimal number that ends the file's stem, as 12.5 ends frame_12.5.png.
std::optional<double> NumberAtEnd(const fs::path& file);

// Returns the files whose stems end in a time stamp, in order of time.
std::vector<Stamped> StampedByName(std::span<const fs::path> files, double ticks_per_second);

// `entries` must be in order of time, and not empty.
const Stamped& Nearest(std::span<const Stamped> entries, double seconds);

using PairCallback =
    absl::FunctionRef<void(PairFiles&, const Stamped& image, const Stamped& depth)>;

// Pairs each image and depth map that are nearest to each other and close in time, and lets
// `complete` add to the pair. Both lists must be in order of time. Cameras drop frames, so the only
// problem that is recorded, under `subject`, is that nothing matched.
void MatchByTime(
    const fs::path& subject, std::span<const Stamped> images, std::span<const Stamped> depths,
    Dataset& dataset, PairCallback complete = [](PairFiles&, const Stamped&, const Stamped&) {});

}  // namespace fathom
