#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace fathom {

// Union-find over 0..size-1. A set is named by its smallest member.
class DisjointSets {
 public:
  explicit DisjointSets(int size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  int Find(int member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  // Merges the sets of `a` and `b`. Returns false if they were already the same set.
  bool Join(int a, int b) {
    a = Find(a);
    b = Find(b);
    parent_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

  // Returns each member's set label. Sets are numbered from 0 in order of first appearance.
  std::vector<int> Labels() {
    std::vector<int> labels(parent_.size());
    for (int member = 0, next = 0; member < parent_.size(); ++member) {
      labels[member] = Find(member) == member ? next++ : labels[Find(member)];
    }
    return labels;
  }

 private:
  std::vector<int> parent_;
};

}  // namespace fathom
