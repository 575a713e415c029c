// The pairs being trained on. They stay on disk, and each pass reads them again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/dataset/pair.h"

namespace fathom {

struct DepthRange {
  float min_m;
  float median_m;
  float max_m;
};

struct TrainingPair {
  PairFiles files;
  int dataset;
  DepthRange range;  // Known once it has been read.
};

struct TrainingSet {
  std::vector<fs::path> folders;
  std::vector<TrainingPair> pairs;
  std::optional<double> depth_units_per_metre;

  absl::StatusOr<Pair> Read(int pair) const {
    return ReadPair(pairs[pair].files, depth_units_per_metre);
  }

  std::vector<int> PairsOf(int dataset) const;
  DepthRange RangeOf(int dataset) const;
};

DepthRange MeasureRange(const cv::Mat1f& depth_m);

// At most `most` of 0..count-1, evenly spaced.
std::vector<int> EvenSample(int count, int most);

}  // namespace fathom
