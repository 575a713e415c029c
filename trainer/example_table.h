#pragma once

#include <vector>

#include "trainer/fit_network.h"
#include "trainer/shots.h"

namespace fathom {

// Room for a few patches of every shot. The patches of one image are so alike that they teach
// almost as much as all of them.
class ExampleTable {
 public:
  ExampleTable(int shots, int patches_per_shot, int inputs);

  // `inputs` and `targets` have a row for each patch. Threads may fill different slots at once.
  void Fill(int slot, int part, const Shot& shot, const Matrix& inputs,
            const Eigen::VectorXf& targets);

  Network FitWithout(int part, const NetworkOptions& options) const;

 private:
  int patches_per_shot_;
  Examples examples_;
  std::vector<int> part_of_row_;
};

}  // namespace fathom
