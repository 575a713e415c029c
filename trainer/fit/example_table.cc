#include "trainer/fit/example_table.h"

namespace fathom {
namespace {

constexpr int kUnused = -1;

}  // namespace

ExampleTable::ExampleTable(int samples, int patches_per_sample, int inputs)
    : patches_per_sample_(patches_per_sample),
      examples_{Matrix(samples * patches_per_sample, inputs),
                Eigen::VectorXf(samples * patches_per_sample)},
      fold_of_row_(samples * patches_per_sample, kUnused) {}

void ExampleTable::Fill(int slot, int fold, const AugmentedSample& sample, const Matrix& inputs,
                        const Eigen::VectorXf& targets) {
  for (int row = slot * patches_per_sample_;
       const int patch : sample.SamplePatches(patches_per_sample_)) {
    examples_.inputs.row(row) = inputs.row(patch);
    examples_.targets[row] = targets[patch];
    fold_of_row_[row++] = fold;
  }
}

Network ExampleTable::FitWithout(int fold, const NetworkOptions& options) const {
  std::vector<int> rows;
  for (int row = 0; row < fold_of_row_.size(); ++row) {
    if (fold_of_row_[row] != fold && fold_of_row_[row] != kUnused) rows.push_back(row);
  }
  return FitNetwork(examples_, rows, options);
}

}  // namespace fathom
