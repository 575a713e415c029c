// Stacked generalisation: level-0 members each guess the log depth of every patch, and a level-1
// network combines their guesses with what they saw. Matrices have a row for each patch.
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
// `fast` sees its position, and these channels at the patch and in each of its surroundings.
inline constexpr int kFastChannels = kCueCount + 3 + kSummaryLength;
inline constexpr int kFastInputs = kPositions + kFastChannels * (1 + kSurroundings);

// `accurate` likewise, with the backbone's member in place of the cues' summary.
inline constexpr int kAccurateChannels = kCueCount + 4;
inline constexpr int kAccurateInputs = kPositions + kAccurateChannels * (1 + kSurroundings);

inline constexpr int kRegressionInputs = kOwnDescriptors * kComponents + 1;

inline constexpr int kMinPairsToStack = 10;

struct Stack {
  std::array<Network, kCueCount> cue_networks;

  Network paper_combiner;
  std::vector<Adaptation> adaptations;  // Of paper_combiner, for each pair.

  Matrix regression;  // From a signature and a 1, to every patch's log depth.
  Network fast_combiner;

  Network accurate_combiner;  // Empty without a backbone.

  bool empty() const { return paper_combiner.empty(); }
};

// Each cell's height in the frame, and its distance from the vertical centre line, without and with
// its sign.
Matrix Positions(Grid grid);
cv::Mat1f AsPlane(const Eigen::VectorXf& values, Grid grid);

// The mean of a plane of any size over each patch.
Eigen::VectorXf AtPatches(const cv::Mat1f& plane);

Matrix CueInputs(const Cues& cues, int cue);

// A column for each of the first `count` cues.
Matrix CueGuesses(const Stack& stack, const Cues& cues, int count);

Matrix PaperInputs(const Cues& cues, const MatrixRef& cue_guesses);

Matrix PaperHidden(const Stack& stack, const Cues& cues);

RowVector RegressionInputs(const Signature& signature);

// Level 0 of `fast`.
struct Level0 {
  Matrix cue_guesses;
  Eigen::VectorXf regressed;
  Eigen::VectorXf fused;
  Eigen::VectorXf spread;
};

Level0 PredictLevel0(const Stack& stack, const Cues& cues, const Signature& signature,
                     const Fusion& fusion);

// Its combiner predicts the difference from `members.fused`.
Matrix FastInputs(const Cues& cues, const Level0& level0);

// `decoded` is the backbone's member, on any grid. Its combiner predicts the difference from that.
Matrix AccurateInputs(const Level0& level0, const cv::Mat1f& decoded);

// The log depth of `stack`, adapted to the pairs of `similar`. On kPatchGrid.
cv::Mat1f PredictPaper(const Stack& stack, const Cues& cues, std::span<const Neighbour> similar);

// The log depth of `fast`, before registration. On kCoarseGrid.
cv::Mat1f PredictFast(const Stack& stack, const Cues& cues, const Level0& level0,
                      const Fusion& fusion);

// The log depth of `accurate`, before registration. On the grid of `decoded`.
cv::Mat1f PredictAccurate(const Stack& stack, const Level0& level0, const cv::Mat1f& decoded);

}  // namespace fathom
