#include "engine/stages/stack/stack.h"

#include "engine/simd/interpolate.h"
#include "engine/stages/describe/embedding.h"
#include "engine/stages/describe/tiles.h"

namespace fathom {

namespace {

// Concatenates each patch's position, its `channels`, and their means over its surroundings.
Matrix WithSurroundings(const Matrix& channels) {
  const int own = channels.cols();
  Matrix inputs(kPatchGrid.cells(), kPositions + own * (1 + kSurroundings));
  inputs.leftCols(kPositions + own) << Positions(kPatchGrid), channels;
  MeanOverSurroundings(channels, inputs.rightCols(own * kSurroundings));
  return inputs;
}

}  // namespace

Matrix Positions(Grid grid) {
  Matrix positions(grid.cells(), kPositions);
  for (int i = 0; i < grid.cells(); ++i) {
    const float across = (grid.Cell(i).x + 0.5f) / grid.width - 0.5f;
    positions.row(i) << (grid.Cell(i).y + 0.5f) / grid.height, std::abs(across), across;
  }
  return positions;
}

cv::Mat1f AsPlane(const Eigen::VectorXf& values, Grid grid) {
  cv::Mat1f plane(grid.size());
  Flat(plane) = values;
  return plane;
}

Eigen::VectorXf AtPatches(const cv::Mat1f& plane) {
  return TileMeans(ResizePlane(plane, kPatchGrid.size() * 4), kPatchGrid.size());
}

Matrix CueInputs(const Cues& cues, int cue) {
  Matrix inputs(kPatchGrid.cells(), kCues[cue].length + kPositions);
  inputs << cues[cue], Positions(kPatchGrid);
  return inputs;
}

Matrix CuePredictions(const Stack& stack, const Cues& cues, int count) {
  Matrix guesses(kPatchGrid.cells(), count);
  for (int cue = 0; cue < count; ++cue)
    guesses.col(cue) = stack.cue_networks[cue].Predict(CueInputs(cues, cue));
  return guesses;
}

Matrix PaperInputs(const Cues& cues, const MatrixRef& cue_predictions) {
  Matrix inputs(kPatchGrid.cells(), kPaperInputs);
  inputs << cue_predictions.leftCols(kPaperCues), cues[0], cues[1], cues[2], Positions(kPatchGrid);
  return inputs;
}

RowVector RegressionInputs(const Signature& signature) {
  RowVector inputs(kRegressionInputs);
  inputs << Dequantise(signature).head(kRegressionInputs - 1), 1;
  return inputs;
}

Level0 PredictLevel0(const Stack& stack, const Cues& cues, const Signature& signature,
                     const Fusion& fusion) {
  return {.cue_predictions = CuePredictions(stack, cues, kCueCount),
          .regressed = Multiply(RegressionInputs(signature), stack.regression).transpose(),
          .fused = TileMeans(fusion.log_depth, kPatchGrid.size()),
          .spread = TileMeans(fusion.spread, kPatchGrid.size())};
}

Matrix FastInputs(const Cues& cues, const Level0& level0) {
  Matrix channels(kPatchGrid.cells(), kFastChannels);
  channels << level0.cue_predictions.colwise() - level0.fused, level0.regressed - level0.fused,
      level0.fused, level0.spread, Summarise(cues);
  return WithSurroundings(channels);
}

Matrix AccurateInputs(const Level0& level0, const cv::Mat1f& decoded) {
  const Eigen::VectorXf own = AtPatches(decoded);
  Matrix channels(kPatchGrid.cells(), kAccurateChannels);
  channels << level0.cue_predictions.colwise() - own, level0.regressed - own, level0.fused - own,
      own, level0.spread;
  return WithSurroundings(channels);
}

Matrix PaperHidden(const Stack& stack, const Cues& cues) {
  return stack.paper_combiner.LastHidden(
      PaperInputs(cues, CuePredictions(stack, cues, kPaperCues)));
}

cv::Mat1f PredictPaper(const Stack& stack, const Cues& cues, std::span<const Neighbour> similar) {
  const Matrix hidden = PaperHidden(stack, cues);
  return AsPlane(stack.paper_combiner.Output(hidden) + Adapt(stack.adaptations, similar, hidden),
                 kPatchGrid);
}

cv::Mat1f PredictFast(const Stack& stack, const Cues& cues, const Level0& level0,
                      const Fusion& fusion) {
  const cv::Mat1f correction = AsPlane(
      stack.fast_combiner.Predict(FastInputs(cues, level0)) - kNearBias * level0.spread.cwiseAbs2(),
      kPatchGrid);
  return fusion.log_depth + ResizePlane(correction, kCoarseGrid.size());
}

cv::Mat1f PredictAccurate(const Stack& stack, const Level0& level0, const cv::Mat1f& decoded,
                          float share) {
  if (stack.accurate_combiner.empty()) return decoded;
  const cv::Mat1f correction =
      AsPlane(share * stack.accurate_combiner.Predict(AccurateInputs(level0, decoded)), kPatchGrid);
  return decoded + ResizePlane(correction, decoded.size());
}

}  // namespace fathom
