#include "engine/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <opencv2/core/utility.hpp>

#include "engine/base/without_ipp.h"

namespace fathom {

// OpenCV's count respects both the affinity mask and the cgroup's limits.
int AvailableCpus() { return cv::getNumberOfCPUs(); }

void ParallelFor(int count, absl::FunctionRef<void(int)> work, int threads) {
  std::atomic<int> next = 0;
  const auto drain = [&] {
    const WithoutIpp without_ipp;
    const absl::Cleanup stop_the_others = [&] { next = count; };
    for (int index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  for (int i = 1; i < std::min(threads, count); ++i) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace fathom
