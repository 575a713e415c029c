// Thins long runs of consecutive frames, most of which repeat their neighbours.
#pragma once

#include <optional>
#include <vector>

#include "common/progress.h"
#include "engine/dataset/dataset.h"

namespace fathom {

// A folder or a scene with fewer pairs is never thinned.
inline constexpr int kMinRunFrames = 300;
// The networks gain little from more pairs, and this bounds the time and memory of any one run.
inline constexpr int kMaxRunFrames = 1200;

struct FrameRun {
  std::vector<int> frames;  // Indices of the data set's pairs, in order of time.
  std::vector<int>
      candidates;  // An even sample of those, from which the frames to keep are chosen.
};

// Returns `pairs` without those that are slow to reach in a video, if that leaves `enough`.
std::vector<int> KeyFramesIfEnough(const Dataset& dataset, const std::vector<int>& pairs,
                                   int enough);

// Finds the long runs. A run is the pairs of one folder and scene, if most look like the next one.
std::vector<FrameRun> FindRuns(const Dataset& dataset, std::optional<double> depth_units_per_metre);

struct Thinned {
  int frames = 0;  // The number of pairs that were in runs.
  int kept = 0;
};

// Removes the frames of long runs that show nothing new, and leaves the other pairs in their order.
Thinned ThinRuns(Dataset& dataset, std::optional<double> depth_units_per_metre,
                 const Workers& workers);

}  // namespace fathom
