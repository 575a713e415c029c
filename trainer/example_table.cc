#include "trainer/example_table.h"

namespace fathom {
namespace {

constexpr int kUnused = -1;

}  // namespace

ExampleTable::ExampleTable(int shots, int patches_per_shot, int inputs)
    : patches_per_shot_(patches_per_shot),
      examples_{Matrix(shots * patches_per_shot, inputs),
                Eigen::VectorXf(shots * patches_per_shot)},
      part_of_row_(shots * patches_per_shot, kUnused) {}

void ExampleTable::Fill(int slot, int part, const Shot& shot, const Matrix& inputs,
                        const Eigen::VectorXf& targets) {
  for (int row = slot * patches_per_shot_;
       const int patch : shot.SamplePatches(patches_per_shot_)) {
    examples_.inputs.row(row) = inputs.row(patch);
    examples_.targets[row] = targets[patch];
    part_of_row_[row++] = part;
  }
}

Network ExampleTable::FitWithout(int part, const NetworkOptions& options) const {
  std::vector<int> rows;
  for (int row = 0; row < part_of_row_.size(); ++row) {
    if (part_of_row_[row] != part && part_of_row_[row] != kUnused) rows.push_back(row);
  }
  return FitNetwork(examples_, rows, options);
}

}  // namespace fathom
