// Stacked generalisation: level-0 models each predict the log depth of every patch, and a level-1
// network (the combiner) merges their predictions and features. Matrices have one row per patch.
#pragma once

#include <array>
#include <vector>

#include "engine/stages/cues/cues.h"
#include "engine/stages/describe/signature.h"
#include "engine/stages/stack/adapt.h"
#include "engine/stages/stack/network.h"
#include "engine/stages/stack/surroundings.h"
#include "engine/stages/transfer/fuse.h"

namespace fathom {

inline constexpr int kPositions = 3;

// `stack` uses the first three cues, as the paper does.
inline constexpr int kPaperCues = 3;
inline constexpr int kPaperInputs =
    kPaperCues + kCues[0].length + kCues[1].length + kCues[2].length + kPositions;
// The `fast` combiner reads a patch's position, and these channels both at the patch and averaged
// over each of its surroundings.
inline constexpr int kFastChannels = kCueCount + 3 + kSummaryLength;
inline constexpr int kFastInputs = kPositions + kFastChannels * (1 + kSurroundings);

// The `accurate` combiner reads the same, with the backbone's depth in place of the cues' summary.
inline constexpr int kAccurateChannels = kCueCount + 4;
inline constexpr int kAccurateInputs = kPositions + kAccurateChannels * (1 + kSurroundings);

inline constexpr int kRegressionInputs = kOwnDescriptors * kComponents + 1;

inline constexpr int kMinPairsToStack = 10;

struct Stack {
  std::array<Network, kCueCount> cue_networks;

  Network paper_combiner;
  std::vector<Adaptation> adaptations;  // Each pair's terms for adapting paper_combiner.

  Matrix regression;  // Maps a signature and a constant 1 to every patch's log depth.
  Network fast_combiner;

  Network accurate_combiner;  // Empty without a backbone, or if it would not help.

  bool empty() const { return paper_combiner.empty(); }
};

// Returns each cell's vertical position, and its absolute and signed offsets from the vertical
// centre line.
Matrix Positions(Grid grid);
cv::Mat1f AsPlane(const Eigen::VectorXf& values, Grid grid);

// Returns the mean of `plane`, which may have any size, over each patch.
Eigen::VectorXf AtPatches(const cv::Mat1f& plane);

Matrix CueInputs(const Cues& cues, int cue);

// Returns the cue networks' predictions, with one column for each of the first `count` cues.
Matrix CuePredictions(const Stack& stack, const Cues& cues, int count);

Matrix PaperInputs(const Cues& cues, const MatrixRef& cue_predictions);

Matrix PaperHidden(const Stack& stack, const Cues& cues);

RowVector RegressionInputs(const Signature& signature);

// Holds the level-0 predictions of `fast`.
struct Level0 {
  Matrix cue_predictions;
  Eigen::VectorXf regressed;
  Eigen::VectorXf fused;
  Eigen::VectorXf spread;
};

Level0 PredictLevel0(const Stack& stack, const Cues& cues, const Signature& signature,
                     const Fusion& fusion);

// Returns the inputs of the `fast` combiner, which predicts the residual from `level0.fused`.
Matrix FastInputs(const Cues& cues, const Level0& level0);

// Returns the inputs of the `accurate` combiner, which predicts the residual from `decoded`.
// `decoded` is the log depth from the backbone's decoder, on any grid.
Matrix AccurateInputs(const Level0& level0, const cv::Mat1f& decoded);

// Returns the `stack` method's log depth on kPatchGrid, adapted to the pairs in `similar`.
cv::Mat1f PredictPaper(const Stack& stack, const Cues& cues, std::span<const Neighbour> similar);

// Returns the `fast` method's log depth before registration, on kCoarseGrid.
cv::Mat1f PredictFast(const Stack& stack, const Cues& cues, const Level0& level0,
                      const Fusion& fusion);

// Returns the `accurate` method's log depth before registration, on the grid of `decoded`. The
// combiner's correction is multiplied by `share`.
cv::Mat1f PredictAccurate(const Stack& stack, const Level0& level0, const cv::Mat1f& decoded,
                          float share);

}  // namespace fathom
