// These run under ThreadSanitizer.
#include <atomic>
#include <latch>
#include <numeric>
#include <thread>

#include "engine/base/parallel.h"
#include "server/memory_budget.h"
#include "server/model_source.h"
#include "server/token_check.h"
#include "server/worker_pool.h"
#include "tests/support/support.h"

namespace fathom {
namespace {

using Submitted = WorkerPool::Submitted;

TEST(WorkerPool, TakesItsThreadsPlusItsQueueAndFinishesThemAll) {
  std::latch release(1);
  std::atomic<int> finished = 0;
  WorkerPool pool(2, 3);
  const auto job = [&](bool) {
    release.wait();
    ++finished;
  };
  for (int i = 0; i < 9; ++i)
    EXPECT_EQ(pool.TrySubmit(job), i < 5 ? Submitted::kYes : Submitted::kFull);
  release.count_down();
  pool.Drain();
  EXPECT_EQ(finished, 5);
  EXPECT_EQ(pool.TrySubmit(job), Submitted::kDraining);
}

TEST(WorkerPool, RunsEachAcceptedJobOnceThoughDrainedMeanwhile) {
  std::vector<int> runs(4000);
  std::vector<int> accepted(runs.size());
  WorkerPool pool(3, 8);
  ParallelFor(
      runs.size(),
      [&](int i) {
        accepted[i] = pool.TrySubmit([&runs, i](bool) { ++runs[i]; }) == Submitted::kYes;
        if (i == 3000) pool.Drain();
      },
      4);
  EXPECT_EQ(runs, accepted);
}

TEST(MemoryBudget, IsNeverExceededButByOneAlone) {
  MemoryBudget budget(100);
  std::atomic<int> held = 0;
  ParallelFor(
      20'000,
      [&](int i) {
        const int bytes = 1 + i % 130;
        if (!budget.TryTake(bytes)) return;
        EXPECT_LE(held += bytes, std::max(100, bytes));
        held -= bytes;
        budget.Return(bytes);
      },
      4);
  EXPECT_TRUE(budget.TryTake(1000));
  EXPECT_FALSE(budget.TryTake(1));
}

TEST(ModelSource, ReadersKeepTheirVersionAndTheOldOneIsFreedByRefresh) {
  const TempDir temp;
  const fs::path store = temp.Copy(Rooms("models"), "models");
  ModelSource source({store});
  source.Refresh();
  const std::weak_ptr<const Model> first = source.Current();
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) ASSERT_EQ(source.Current()->lenses.back().width, 640);
    });
    for (int version = 2; version <= 10; ++version) {
      fs::rename(store / std::to_string(version - 1), store / std::to_string(version));
      EXPECT_TRUE(source.Refresh().swapped);
    }
  }
  const std::weak_ptr<const Model> last = source.Current();
  fs::rename(store / "10", store / "11");
  source.Refresh();
  EXPECT_TRUE(first.expired());
  EXPECT_FALSE(last.expired());
  source.Refresh();
  EXPECT_TRUE(last.expired());
}

TEST(TokenCheck, ATokenThatStaysIsNeverRefusedDuringARotation) {
  const TempDir temp;
  TokenCheck tokens(temp.Write("tokens", "kept"));
  EXPECT_FALSE(tokens.Allows("Bearer kept"));
  Must(tokens.Refresh());
  const std::jthread caller([&](const std::stop_token& stop) {
    while (!stop.stop_requested())
      ASSERT_TRUE(tokens.Allows("bearer kept") && !tokens.Allows("Bearer "));
  });
  for (int i = 0; i < 50; ++i) {
    temp.Write("tokens", i % 2 == 0 ? "" : absl::StrCat("kept\nnew", i));
    EXPECT_EQ(tokens.Refresh().ok(), i % 2 == 1);
  }
}

}  // namespace
}  // namespace fathom
