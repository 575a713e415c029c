#include "trainer/fit/fit_stack.h"

#include <cmath>

#include <Eigen/Cholesky>

#include "trainer/fit/example_table.h"

namespace fathom {
namespace {

constexpr int kMaxStackPairs = 1000;  // This limit bounds time and memory.
constexpr int kWarmStartVariants = 4;
constexpr NetworkOptions kCueNetwork{.hidden = {32, 16}, .epochs = 3, .weight_decay = 1};
constexpr NetworkOptions kPaperCombiner{
    .hidden = {48, kAdaptedWidth}, .epochs = 3, .weight_decay = 1};
// This combiner sees the whole image, and would memorise each image without strong weight decay.
constexpr NetworkOptions kFastCombiner{.hidden = {64, 32}, .epochs = 4, .weight_decay = 6};

// Solves a ridge regression. The last input is the intercept, which is not penalised.
Matrix Regress(const Matrix& inputs, const Matrix& targets, float ridge) {
  Eigen::MatrixXf normal = Multiply(inputs.transpose(), inputs);
  normal.diagonal().head(normal.rows() - 1).array() += ridge;
  return normal.llt().solve(Eigen::MatrixXf(Multiply(inputs.transpose(), targets)));
}

class StackFitter {
 public:
  StackFitter(const TrainingSet& set, const ModelParameters& model, const Folds& folds,
              const StackOptions& options, const Workers& workers)
      : set_(set),
        model_(model),
        folds_(folds),
        options_(options),
        workers_(workers),
        pairs_(folds.Sample(kMaxStackPairs)),
        variants_(options.start != nullptr ? kWarmStartVariants : options.variants),
        stacks_(options.start != nullptr ? options.start->trained.stacks
                                         : std::vector<Stack>(folds.count + 1)) {}

  absl::Status FitLevel0() {
    std::vector<ExampleTable> tables;
    tables.reserve(kCueCount);
    for (const Cue& cue : kCues) tables.push_back(NewTable(cue.length + kPositions));
    Matrix signatures(SampleCount(), kRegressionInputs);
    Matrix depths(SampleCount(), kPatchGrid.cells());
    Folds sample_folds{folds_.count, std::vector<int>(SampleCount())};
    RETURN_IF_ERROR(ForEachSample(
        "Measuring cues",
        [&](int slot, int fold, const AugmentedSample& sample, const Signature& signature) {
          for (int cue = 0; cue < kCueCount; ++cue)
            tables[cue].Fill(slot, fold, sample, CueInputs(sample.cues, cue), sample.truth);
          // A sample with no measured depth becomes a row of zeros, which does not affect the fit.
          signatures.row(slot) = RegressionInputs(signature) * !sample.truth.array().isNaN().all();
          depths.row(slot) = Flat(FillHoles(AsPlane(sample.truth, kPatchGrid)));
          sample_folds.of_pair[slot] = fold;
        }));
    ForEachStack("Learning level 0", [&](int left_out, Stack& stack) {
      for (int cue = 0; cue < kCueCount; ++cue) {
        stack.cue_networks[cue] =
            tables[cue].FitWithout(left_out, Settings(kCueNetwork, stack.cue_networks[cue]));
      }
      FitRegression(signatures, depths, sample_folds.Without(left_out), stack.regression);
    });
    return absl::OkStatus();
  }

  absl::Status FitLevel1() {
    ExampleTable paper = NewTable(kPaperInputs);
    ExampleTable fast = NewTable(kFastInputs);

    const std::vector<int> withheld = WithheldInputs();
    RETURN_IF_ERROR(ForEachSample("Predicting out of fold", [&](int slot, int fold,
                                                                const AugmentedSample& sample,
                                                                const Signature& signature) {
      // Half of the samples simulate a new place and half a revisit. With only new places, level 1
      // would never learn to trust close neighbours; with only revisits, it would always trust
      // them.
      const Fusion fusion =
          FuseWithout(model_, sample.pair, signature, (sample.pair + sample.variant) % 2 == 0);
      const Level0 level0 = PredictLevel0(stacks_[fold], sample.cues, signature, fusion);
      Matrix paper_inputs = PaperInputs(sample.cues, level0.cue_predictions);
      paper_inputs(Eigen::placeholders::all, withheld).setZero();
      paper.Fill(slot, fold, sample, paper_inputs, sample.truth);
      fast.Fill(slot, fold, sample, FastInputs(sample.cues, level0), sample.truth - level0.fused);
    }));
    ForEachStack("Learning level 1", [&](int left_out, Stack& stack) {
      stack.paper_combiner =
          paper.FitWithout(left_out, Settings(kPaperCombiner, stack.paper_combiner));
      stack.paper_combiner.layers[0].weights(withheld, Eigen::placeholders::all).setZero();
      stack.fast_combiner = fast.FitWithout(left_out, Settings(kFastCombiner, stack.fast_combiner));
    });
    return absl::OkStatus();
  }

  absl::Status PrepareAdaptation() {
    for (Stack& stack : stacks_) stack.adaptations.resize(set_.pairs.size());
    return workers_.Try("Preparing adaptation", set_.pairs.size(), [&](int pair) -> absl::Status {
      ASSIGN_OR_RETURN(const Frame frame, set_.ReadFrame(pair));
      const AugmentedSample sample = MakeAugmentedSample(model_, pair, frame);
      for (Stack& stack : stacks_) {
        const Matrix hidden = PaperHidden(stack, sample.cues);
        stack.adaptations[pair] =
            MakeAdaptation(hidden, sample.truth - stack.paper_combiner.Output(hidden));
      }
      return absl::OkStatus();
    });
  }

  std::vector<Stack> Finish() && { return std::move(stacks_); }

 private:
  // Updates `regression` from its residuals. In a warm start, the earlier pairs' residuals are
  // already minimised, so only those of the added pairs are fitted.
  void FitRegression(const Matrix& signatures, const Matrix& depths, const std::vector<int>& slots,
                     Matrix& regression) const {
    if (regression.size() == 0) regression.setZero(kRegressionInputs, kPatchGrid.cells());
    const Matrix inputs = signatures(slots, Eigen::placeholders::all);
    Matrix errors = depths(slots, Eigen::placeholders::all) - Multiply(inputs, regression);
    for (int row = 0; row < errors.rows() && options_.start != nullptr; ++row) {
      if (!options_.start->IsAdded(pairs_[slots[row] / variants_])) errors.row(row).setZero();
    }
    regression += Regress(inputs, errors, /*ridge=*/variants_);
  }

  int SampleCount() const { return pairs_.size() * variants_; }

  ExampleTable NewTable(int inputs) const {
    return {SampleCount(), std::max(16, 96 / variants_), inputs};
  }

  absl::Status ForEachSample(
      std::string_view label,
      absl::FunctionRef<void(int slot, int fold, const AugmentedSample&, const Signature&)> use)
      const {
    return workers_.Try(label, pairs_.size(), [&](int i) -> absl::Status {
      ASSIGN_OR_RETURN(const Frame frame, set_.ReadFrame(pairs_[i], kSharpSize));
      const Augmentation augmentation = AugmentationOf(model_, pairs_[i]);
      for (int variant = 0; variant < variants_; ++variant) {
        const AugmentedSample sample =
            MakeAugmentedSample(model_, pairs_[i], frame, variant, augmentation);
        use(i * variants_ + variant, folds_.of_pair[sample.pair], sample,
            Embed(model_.embedding, Describe(sample.grey)));
      }
      return absl::OkStatus();
    });
  }

  void ForEachStack(std::string_view label, absl::FunctionRef<void(int left_out, Stack&)> fit) {
    workers_.Run(label, stacks_.size(), [&](int turn) {
      const int left_out = stacks_.size() - 1 - turn;  // The longest job starts first.
      fit(left_out, stacks_[left_out]);
    });
  }

  NetworkOptions Settings(NetworkOptions settings, const Network& so_far) const {
    constexpr float kRpropEpochs = 60;
    if (!so_far.empty()) settings.start = &so_far;
    settings.optimiser = options_.optimiser;
    if (settings.optimiser == Optimiser::kRprop) settings.epochs = kRpropEpochs;
    return settings;
  }

  // Returns the columns of PaperInputs() that an ablation sets to zero.
  std::vector<int> WithheldInputs() const {
    std::vector<int> columns;
    for (int cue = 0, first = kPaperCues; cue < kPaperCues; first += kCues[cue++].length) {
      if (options_.without_level_0 || options_.without_cue == cue) columns.push_back(cue);
      for (int i = 0; options_.without_cue == cue && i < kCues[cue].length; ++i)
        columns.push_back(first + i);
    }
    return columns;
  }

  const TrainingSet& set_;
  const ModelParameters& model_;
  const Folds& folds_;
  const StackOptions& options_;
  const Workers& workers_;
  const std::vector<int> pairs_;
  const int variants_;
  std::vector<Stack> stacks_;
};

}  // namespace

absl::StatusOr<std::vector<Stack>> FitStacks(const TrainingSet& set, const ModelParameters& model,
                                             const Folds& folds, const StackOptions& options,
                                             const Workers& workers) {
  StackFitter fitter(set, model, folds, options, workers);
  if (!IsUnchanged(options.start)) {
    RETURN_IF_ERROR(fitter.FitLevel0());
    RETURN_IF_ERROR(fitter.FitLevel1());
  }
  RETURN_IF_ERROR(fitter.PrepareAdaptation());
  return std::move(fitter).Finish();
}

}  // namespace fathom
