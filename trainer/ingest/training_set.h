// Lists the training pairs. Their images stay on disk, and each pass reads them again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/base/grids.h"
#include "engine/dataset/depth_file.h"
#include "engine/dataset/pair.h"

namespace fathom {

struct TrainingPair {
  PairFiles files;
  int dataset;
  DepthRange range;  // This is set once the pair has been read.
};

struct TrainingSet {
  std::vector<fs::path> folders;
  std::vector<TrainingPair> pairs;
  std::optional<double> depth_units_per_metre;
  GivenCamera camera;
  int left_out = 0;     // This counts the pairs or files that were unreadable or unmatched.
  int thinned_out = 0;  // This counts the frames of long runs that added nothing.

  // Both functions crop away any bars and rectify, as the server does before it estimates depth.
  absl::StatusOr<Pair> Read(int pair) const;
  absl::StatusOr<Frame> ReadFrame(int pair, cv::Size enough = kFrameGrid.size()) const;

  std::vector<int> PairsOf(int dataset) const;
  std::vector<int> SampleOf(int dataset, int max_count) const;
  DepthRange RangeOf(int dataset) const;
};

// Returns at most `max_count` evenly spaced indices from 0 to count - 1.
std::vector<int> EvenSample(int count, int max_count);
// Returns at most `max_count` evenly spaced elements of `items`.
std::vector<int> EvenSample(const std::vector<int>& items, int max_count);

// These two sample only among the indices or the elements that `keep` accepts.
std::vector<int> EvenSampleIf(int count, int max_count, absl::FunctionRef<bool(int)> keep);
std::vector<int> EvenSampleIf(std::vector<int> items, int max_count,
                              absl::FunctionRef<bool(int)> keep);

}  // namespace fathom
