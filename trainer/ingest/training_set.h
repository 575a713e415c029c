// The pairs being trained on. They stay on disk, and each pass reads them again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/grids.h"
#include "engine/dataset/depth_file.h"
#include "engine/dataset/pair.h"

namespace fathom {

struct TrainingPair {
  PairFiles files;
  int dataset;
  DepthRange range;  // Known once it has been read.
};

struct TrainingSet {
  std::vector<fs::path> folders;
  std::vector<TrainingPair> pairs;
  std::optional<double> depth_units_per_metre;
  std::optional<double> fov_degrees;
  int left_out = 0;  // Pairs or files that were unreadable or unmatched.

  // Both give the picture inside any bars, which is what a server estimates.
  absl::StatusOr<Pair> Read(int pair) const;
  absl::StatusOr<Frame> ReadFrame(int pair, cv::Size enough = kFrameGrid.size()) const;

  std::vector<int> PairsOf(int dataset) const;
  std::vector<int> SampleOf(int dataset, int max_count) const;
  DepthRange RangeOf(int dataset) const;
};

// At most `max_count` of 0..count-1, evenly spaced.
std::vector<int> EvenSample(int count, int max_count);

}  // namespace fathom
