#include "trainer/validate/fit_confidence.h"

#include <cmath>
#include <numeric>

#include "engine/base/statistics.h"

namespace fathom {
namespace {

constexpr int kMaxPairs = 1000;
constexpr int kPixelsPerEstimate = 192;
constexpr int kPixelsPerRevisit = 2000;
constexpr int kMinEstimates = 8;
constexpr double kCoverage = 0.9;

struct Probe {
  cv::Point2f at;  // The coordinates run from 0 to 1 across the image.
  float log_truth;

  float In(const cv::Mat1f& plane) const { return plane(at.y * plane.rows, at.x * plane.cols); }
  int RowIn(Grid grid) const {
    return static_cast<int>(at.y * grid.height) * grid.width + static_cast<int>(at.x * grid.width);
  }
};

// Returns up to `count` random pixels that have measured depth.
std::vector<Probe> Probes(const cv::Mat1f& truth_m, int count, int seed) {
  cv::RNG random(seed + 1);
  std::vector<Probe> probes;
  for (int tries = 100 * count; tries > 0 && probes.size() < count; --tries) {
    const cv::Point pixel(random(truth_m.cols), random(truth_m.rows));
    if (truth_m(pixel) == 0) continue;
    probes.push_back({{(pixel.x + 0.5f) / truth_m.cols, (pixel.y + 0.5f) / truth_m.rows},
                      std::log(truth_m(pixel))});
  }
  return probes;
}

Examples AtProbes(const Matrix& inputs, Grid grid, const std::vector<Probe>& probes) {
  const int count = probes.size();
  Examples examples{Matrix(count, inputs.cols()), Eigen::VectorXf(count)};
  for (int i = 0; i < count; ++i) examples.inputs.row(i) = inputs.row(probes[i].RowIn(grid));
  return examples;
}

// Trains a network on all the pieces together. The network is empty if there are no examples.
Network FitToAll(const std::vector<const Examples*>& pieces, const NetworkOptions& options) {
  int count = 0;
  for (const Examples* piece : pieces) count += piece->targets.size();
  if (count == 0) return {};
  Examples all{Matrix(count, pieces[0]->inputs.cols()), Eigen::VectorXf(count)};
  for (int row = 0; const Examples* piece : pieces) {
    const int rows = piece->targets.size();
    all.inputs.middleRows(row, rows) = piece->inputs;
    all.targets.segment(row, rows) = piece->targets;

    row += rows;
  }
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return FitNetwork(all, rows, options);
}

Examples TrustExamples(const Trace& trace, const std::vector<Probe>& probes) {
  Examples examples = AtProbes(TrustInputs(trace.prior, trace.unregistered), kViewGrid, probes);
  for (int i = 0; i < probes.size(); ++i) {
    examples.targets[i] = (probes[i].log_truth - probes[i].In(trace.prior.log_depth)) / kTrustUnit;
  }
  return examples;
}

}  // namespace

absl::StatusOr<Network> FitTrust(const HeldOutEstimator& held_out, Method method,
                                 const Workers& workers) {
  const std::vector<int> pairs = EvenSample(held_out.set.pairs.size(), kMaxPairs);
  std::vector<Examples> examples(pairs.size());
  RETURN_IF_ERROR(workers.Try("Trying revisits", pairs.size(), [&](int i) -> absl::Status {
    if (!held_out.CanJudge(pairs[i], method)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Pair pair, held_out.set.Read(pairs[i]));
    Overrides overrides = held_out.OverridesWithout(pairs[i], HoldoutKind::kPairLeftOut);
    overrides.refinement = false;
    const Trace trace = held_out.Estimate(pair.frame, method, overrides).trace;
    if (trace.prior.views > 0)
      examples[i] = TrustExamples(trace, Probes(pair.depth_m, kPixelsPerRevisit, pairs[i]));
    return absl::OkStatus();
  }));
  std::vector<const Examples*> registered;
  for (const Examples& piece : examples) {
    if (piece.targets.size() > 0) registered.push_back(&piece);
  }
  if (registered.size() < kMinEstimates) return Network();
  return FitToAll(registered, {.hidden = {16, 16}, .epochs = 6, .weight_decay = 1});
}

ErrorSample SampleErrors(const Trace& trace, const cv::Mat1f& truth_m, int pair, int fold,
                         HoldoutKind kind) {
  const std::vector<Probe> probes = Probes(truth_m, kPixelsPerEstimate, pair);
  ErrorSample sample{AtProbes(UncertaintyInputs(trace.error_cues()), kJudgeGrid, probes), fold,
                     trace.prior.views > 0, kind};
  for (int i = 0; i < probes.size(); ++i) {
    sample.examples.targets[i] = std::abs(probes[i].In(trace.log_depth) - probes[i].log_truth);
  }
  return sample;
}

UncertaintyModel FitUncertainty(const std::vector<ErrorSample>& samples,
                                HoldoutKind unregistered_kind, const Workers& workers) {
  // The first two networks each leave out half of the folds, and the third trains on all of them.
  std::array<Network, 3> networks;
  workers.Run("Learning the errors", networks.size(), [&](int left_out) {
    std::vector<const Examples*> pieces;
    for (const ErrorSample& sample : samples) {
      if (sample.fold % 2 != left_out) pieces.push_back(&sample.examples);
    }
    networks[left_out] =
        FitToAll(pieces, {.loss = Loss::kQuantile, .epochs = 5, .weight_decay = 3});
  });

  UncertaintyModel model{networks[2]};
  for (const bool registered : {false, true}) {
    std::vector<float> ratios;
    int estimates = 0;
    for (const ErrorSample& sample : samples) {
      const Network& network = networks[sample.fold % 2];
      if (sample.registered != registered || network.empty()) continue;
      if (!registered && sample.kind != unregistered_kind) continue;
      const Eigen::ArrayXf ratio =
          sample.examples.targets.array() / network.Predict(sample.examples.inputs).array().exp();
      ratios.insert(ratios.end(), ratio.begin(), ratio.end());
      estimates += ratio.size() > 0;
    }
    if (estimates >= kMinEstimates) model.factors[registered] = Quantile(ratios, kCoverage);
  }
  return model;
}

}  // namespace fathom
