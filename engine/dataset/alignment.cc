#include "engine/dataset/alignment.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <span>

#include <absl/strings/str_format.h>

#include "engine/base/parallel.h"
#include "engine/base/statistics.h"
#include "engine/dataset/pair.h"
#include "engine/simd/filter.h"
#include "engine/simd/matrix.h"
#include "engine/stages/transfer/depth_maps.h"

namespace fathom {
namespace {

constexpr int kMaxPairs = 32;
constexpr int kMaxRecordings = 16;
constexpr int kPairsPerRecording = 12;
constexpr int kMaxShift = 10;  // This and the other lengths are in cells of kViewGrid.
constexpr float kToleratedShift = 1.9f;
constexpr float kClearlyBetter = 1.25f;

// A candidate transform (flip, scale and shift) from depth map cells to image cells.
struct Fit {
  cv::Point2f signs = {1, 1};
  float scale = 1;
  cv::Point2f shift;

  cv::Point Apply(cv::Point2f cell) const {
    const cv::Point2f centre((kViewGrid.width - 1) / 2.0f, (kViewGrid.height - 1) / 2.0f);
    const cv::Point2f from_centre = (cell - centre) * scale;
    return centre + cv::Point2f(from_centre.x * signs.x, from_centre.y * signs.y) + shift;
  }

  bool IsFlipped() const { return signs != cv::Point2f(1, 1); }

  // Returns how far the transform moves a cell half-way between the centre and the side.
  float Displacement() const { return cv::norm(shift) + std::abs(scale - 1) * kViewGrid.width / 4; }
};

// Returns all candidate transforms, with the identity first.
std::vector<Fit> Fits() {
  std::vector<Fit> fits = {{}, {{-1, 1}}, {{1, -1}}, {{-1, -1}}};
  for (const float scale : {0.85f, 0.9f, 0.95f, 1.0f, 1.05f, 1.1f, 1.15f}) {
    for (int y = -kMaxShift; y <= kMaxShift; ++y) {
      for (int x = -kMaxShift; x <= kMaxShift; ++x)
        fits.push_back({{1, 1}, scale, cv::Point2f(x, y)});
    }
  }
  return fits;
}

// Returns edge strength: the square root of the gradient magnitude, minus its local mean so that
// smooth ramps and busy texture score zero.
cv::Mat1f Edges(const cv::Mat1f& plane) {
  constexpr std::array kSlope = {-1.0f, 0.0f, 1.0f};
  cv::Mat1f length;
  cv::magnitude(FilterRows(plane, kSlope), FilterColumns(plane, kSlope), length);
  cv::sqrt(length, length);
  return length - Blur(length, 4);
}

// Returns, for each transform, the mean image edge strength at the strongest depth edges. Returns
// an empty array if the image or the depth map has too few edges.
Eigen::ArrayXf Agreement(const Pair& pair, const std::vector<Fit>& fits) {
  const cv::Mat1f log_depth = ResampleMeasured(pair.depth_m, kViewGrid.size());
  const cv::Mat1f steps = Edges(FillHoles(log_depth));
  const cv::Mat1f edges = Edges(PoolCells(cv::Mat1f(pair.frame.grey), kViewGrid.size()));
  const float deviation = std::sqrt(Flat(edges).square().mean());
  const float strong =
      std::max(Quantile(std::vector<float>(steps.begin(), steps.end()), 0.97), 0.02f);
  std::vector<cv::Point2f> cells;
  // Only cells well inside the frame are used, to avoid any border.
  const cv::Rect inner(16, 14, kViewGrid.width - 32, kViewGrid.height - 28);
  for (int i = 0; i < kViewGrid.cells(); ++i) {
    if (steps(i) > strong && !std::isnan(log_depth(i)) && inner.contains(kViewGrid.Cell(i)))
      cells.emplace_back(kViewGrid.Cell(i));
  }
  if (cells.size() < 50 || deviation < 0.01f) return {};
  Eigen::ArrayXf agreement = Eigen::ArrayXf::Zero(fits.size());
  const cv::Rect clear(3, 3, kViewGrid.width - 6, kViewGrid.height - 6);
  for (int i = 0; i < fits.size(); ++i) {
    for (const cv::Point2f& cell : cells) {
      if (const cv::Point at = fits[i].Apply(cell); clear.contains(at)) agreement[i] += edges(at);
    }
  }
  return agreement / (deviation * cells.size());
}

// Returns the effective sample size. Frames of the same view share their chance matches, so they
// count as one.
float EffectiveSampleSize(const std::vector<Eigen::ArrayXf>& sample) {
  Matrix rows(sample.size(), sample[0].size());
  for (int i = 0; i < rows.rows(); ++i)
    rows.row(i) = (sample[i] - sample[i].mean()).matrix().normalized();
  return rows.rows() * rows.rows() /
         std::max(Multiply(rows, Matrix(rows.transpose())).squaredNorm(), 1.0f);
}

// Returns the most that `fit` gains by chance on correctly aligned pairs, in standard deviations of
// one image's edge strength. Among thousands of shifts, one often suits a few pairs. A small shift
// can also be real during a quick turn, since a sensor captures colour and depth at different
// times.
float ChanceGain(const Fit& fit, int pairs) {
  constexpr float kForManyPairs = 0.55f;
  constexpr float kForFewPairs = 2;
  constexpr float kSmallShift = 5;
  const float shift_gain = fit.Displacement() > kSmallShift ? 8 : 12;
  return std::clamp((fit.IsFlipped() ? 0.75f : shift_gain) / pairs, kForManyPairs, kForFewPairs);
}

// Returns the best transform, if it is clearly better than the identity.
std::optional<Fit> FindBetterFit(const std::vector<Eigen::ArrayXf>& sample,
                                 const std::vector<Fit>& fits) {
  if (sample.empty()) return std::nullopt;
  Eigen::ArrayXf mean = Eigen::ArrayXf::Zero(fits.size());
  for (const Eigen::ArrayXf& agreement : sample) mean += agreement / sample.size();
  float as_it_is = 0;
  for (int i = 0; i < fits.size(); ++i) {
    if (!fits[i].IsFlipped() && fits[i].Displacement() < kToleratedShift)
      as_it_is = std::max(as_it_is, mean[i]);
  }
  const int best = std::ranges::max_element(mean) - mean.begin();
  const float min_gain =
      ChanceGain(fits[best], sample.size()) / std::sqrt(EffectiveSampleSize(sample));
  if (mean[best] < kClearlyBetter * as_it_is || mean[best] < as_it_is + min_gain)
    return std::nullopt;
  return fits[best];
}

std::string Describe(const Fit& fit) {
  if (fit.signs.x < 0) return fit.signs.y < 0 ? "turned by 180 degrees" : "mirrored left to right";
  if (fit.signs.y < 0) return "mirrored top to bottom";
  return absl::StrFormat(
      "not registered to the colour camera: they fit best when scaled by %.2f, and moved right by "
      "%.1f%% and down by %.1f%%",
      fit.scale, 100 * fit.shift.x / kViewGrid.width, 100 * fit.shift.y / kViewGrid.height);
}

absl::Status CheckPairs(const fs::path& folder, std::span<const PairFiles> pairs, size_t max_pairs,
                        std::optional<double> depth_units_per_metre) {
  const std::vector<Fit> fits = Fits();
  std::vector<Eigen::ArrayXf> sample(std::min(pairs.size(), max_pairs));
  ParallelFor(sample.size(), [&](int i) {
    const absl::StatusOr<Pair> pair =
        ReadPair(pairs[i * pairs.size() / sample.size()], depth_units_per_metre);
    if (pair.ok()) sample[i] = Agreement(*pair, fits);
  });
  std::erase_if(sample, [](const Eigen::ArrayXf& agreement) { return agreement.size() == 0; });
  const std::optional<Fit> better = FindBetterFit(sample, fits);
  if (!better) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      folder.string(), ": the depth maps' edges do not line up with the images'; they seem to be ",
      Describe(*better), "; mend the data, or give --allow-misaligned to go on"));
}

}  // namespace

absl::Status CheckAlignment(const Dataset& dataset, std::optional<double> depth_units_per_metre) {
  RETURN_IF_ERROR(CheckPairs(dataset.folder, dataset.pairs, kMaxPairs, depth_units_per_metre));
  // Large folders are also checked separately, because one recording from a different sensor would
  // be outvoted in a sample of the whole data set.
  std::map<fs::path, std::vector<PairFiles>> by_folder;
  for (const PairFiles& pair : dataset.pairs) by_folder[pair.depth.parent_path()].push_back(pair);
  if (by_folder.size() == 1) return absl::OkStatus();
  std::vector<std::span<const PairFiles>> recordings;
  for (const auto& [folder, pairs] : by_folder) {
    if (pairs.size() >= kPairsPerRecording) recordings.emplace_back(pairs);
  }
  std::ranges::stable_sort(recordings, std::greater(), std::ranges::size);
  for (const std::span<const PairFiles> pairs : recordings | std::views::take(kMaxRecordings)) {
    RETURN_IF_ERROR(
        CheckPairs(pairs[0].depth.parent_path(), pairs, kPairsPerRecording, depth_units_per_metre));
  }
  return absl::OkStatus();
}

}  // namespace fathom
