#include "engine/stereo/widen.h"

#include <algorithm>

#include <Eigen/Core>
#include <opencv2/imgproc.hpp>

#include "engine/base/team.h"

namespace fathom {
namespace {

// These are shares of the map's longer side.
constexpr double kRampReach = 0.012;
constexpr double kOutlineError = 0.0035;

int CellsIn(double share, const cv::Mat& map) {
  return std::max(cvRound(share * std::max(map.cols, map.rows)), 1);
}

// Returns the greatest value within `reach` of each. Every pass doubles the reach.
Eigen::ArrayXf SlidingMax(Eigen::ArrayXf values, int reach) {
  Eigen::ArrayXf before;
  for (int covered = 0; covered < reach;) {
    const int step = std::min(covered + 1, reach - covered);
    const int overlap = std::max<int>(values.size() - step, 0);
    before = values;
    values.head(overlap) = values.head(overlap).max(before.tail(overlap));
    values.tail(overlap) = values.tail(overlap).max(before.head(overlap));
    covered += step;
  }
  return values;
}

}  // namespace

void LiftRamps(float min_step, cv::Mat1f& shift) {
  // The lowest part of a ramp, up to this share of its height, belongs to the background.
  constexpr float kFoot = 0.15f;
  const int reach = CellsIn(kRampReach, shift);
  SpreadRows(shift.size(), [&](cv::Range rows) {
    for (int y = rows.start; y < rows.end; ++y) {
      Eigen::Map<Eigen::ArrayXf> row(shift[y], shift.cols);
      const Eigen::ArrayXf low = -SlidingMax(-row, reach);
      const Eigen::ArrayXf height = SlidingMax(row, reach) - low;
      const auto lifted = low + ((row - low) / kFoot - height).max(0.0f).min(height);
      row += (lifted - row) * (height / min_step - 1).max(0.0f).min(1.0f);
    }
  });
}

void WidenForeground(bool exact, int min_across, cv::Mat1f& shift) {
  const int margin = exact ? 0 : CellsIn(kOutlineError, shift);
  cv::dilate(shift, shift, cv::Mat1b::ones(2 * margin + 1, 2 * std::max(min_across, margin) + 1));
  // Rows are rendered apart, so a ragged outline would tear. This smooths only within the margin.
  if (margin > 0) cv::blur(shift, shift, {1, 2 * margin + 1});
}

}  // namespace fathom
