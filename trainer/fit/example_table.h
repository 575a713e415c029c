#pragma once

#include <vector>

#include "trainer/ingest/augment.h"
#include "trainer/optimise/fit_network.h"

namespace fathom {

// Holds a few patches of each augmented sample as training examples. The patches of one image are
// so correlated that a few are almost as informative as all of them.
class ExampleTable {
 public:
  ExampleTable(int samples, int patches_per_sample, int inputs);

  // `inputs` and `targets` have a row for each patch. Threads may fill different slots at once.
  void Fill(int slot, int fold, const AugmentedSample& sample, const Matrix& inputs,
            const Eigen::VectorXf& targets);

  Network FitWithout(int fold, const NetworkOptions& options) const;

 private:
  int patches_per_sample_;
  Examples examples_;
  std::vector<int> fold_of_row_;
};

}  // namespace fathom
