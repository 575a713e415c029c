// These run under ThreadSanitizer.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <latch>
#include <numeric>
#include <thread>

#include "engine/base/parallel.h"
#include "engine/base/team.h"
#include "engine/model/parameters.h"
#include "server/core/memory_budget.h"
#include "server/core/model_source.h"
#include "server/core/token_check.h"
#include "server/core/worker_pool.h"
#include "tests/support/process.h"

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

TEST(WorkerPool, FramesOfStreamsLeaveTheQueueToRequests) {
  std::latch release(1);
  WorkerPool pool(1, 1);
  const auto job = [&](bool) { release.wait(); };
  for (int i = 0; i < 100; ++i)
    EXPECT_EQ(pool.TrySubmit(job, /*already_admitted=*/true), Submitted::kYes);
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(pool.TrySubmit(job), i < 2 ? Submitted::kYes : Submitted::kFull);
  release.count_down();
}

TEST(Team, DoesEachNestedTaskOnceWhileOtherRequestsComeAndGo) {
  ParallelFor(
      300,
      [](int request) {
        std::vector<int> runs(size_t{7} * request);
        const Team team(4);
        Spread(7, [&](int outer) {
          SpreadRuns(request, 5, [&](int first, int size) {
            for (int i = first; i < first + size; ++i) ++runs[7 * i + outer];
          });
        });
        EXPECT_THAT(runs, testing::Each(1));
        std::this_thread::sleep_for(std::chrono::microseconds(request % 3 * 300));
      },
      2);
}

TEST(Team, LendsIdleCoresAloneAndPassesOnAHelpersException) {
  if (AvailableCpus() < 2) GTEST_SKIP() << "there is only one CPU";
  EXPECT_EQ(SpreadWidth(), 1);
  {
    const Team team(2);
    std::latch both(2);
    const auto meet_and_fail = [&](int index) {
      both.arrive_and_wait();
      if (index == 1) throw std::range_error("from the helper");
    };
    EXPECT_THROW(Spread(2, meet_and_fail), std::range_error);
  }
  const Team team(2);
  EXPECT_EQ(SpreadWidth(), 2);
  std::async(std::launch::async, [] {
    const Team other(2);
    EXPECT_EQ(SpreadWidth(), 1);
  }).get();
}

TEST(MemoryBudget, ServesEverySizeAndIsExceededByOneLeaseAtMost) {
  MemoryBudget budget(100);
  std::atomic<int> within = 0;
  std::atomic<int> overdrafts = 0;
  ParallelFor(
      5000,
      [&](int i) {
        const int bytes = 1 + i % 130;
        const auto lease = budget.Take(bytes);
        ASSERT_NE(lease, nullptr);
        std::atomic<int>& held = lease->overdraft() ? overdrafts : within;
        const int share = lease->overdraft() ? 100 : bytes;
        EXPECT_LE(held += share, 100);
        held -= share;
      },
      4);
  EXPECT_EQ(budget.taken(), 0);
}

TEST(MemoryBudget, LargeAndSmallLeasesDoNotKeepEachOtherOut) {
  MemoryBudget budget(100);
  const auto small = budget.TryTake(60);
  auto large = budget.TryTake(1000);
  ASSERT_TRUE(small && large);
  EXPECT_NE(budget.TryTake(40), nullptr);
  EXPECT_EQ(budget.TryTake(41), nullptr);
  EXPECT_NE(budget.TryTake(140, /*priority=*/true), nullptr);
  auto next = std::async(std::launch::async, [&] { return budget.Take(1000) != nullptr; });
  large->KeepForReply(40);
  EXPECT_TRUE(next.get());
  EXPECT_EQ(budget.taken(), 100);

  large = budget.Take(1000);
  large->KeepForReply(500);
  EXPECT_EQ(budget.Take(1000, std::chrono::milliseconds(1)), nullptr);
}

// Once a mapped page is dirty, a write to it leaves the file's times alone, as a bad read would.
TEST(ModelSource, OneBadReadDoesNotBanAVersion) {
  const TempDir temp;
  const fs::path store = temp.Copy(Rooms("models"), "models");
  const int file = open((store / "1/model.bin").c_str(), O_RDWR | O_CLOEXEC);
  auto* bytes = static_cast<char*>(mmap(nullptr, 4096, PROT_WRITE, MAP_SHARED, file, 0));
  close(file);
  ASSERT_NE(bytes, MAP_FAILED);
  ModelSource source({store});
  bytes[4000] ^= 1;
  EXPECT_THAT(source.Refresh().refusals, testing::SizeIs(1));
  bytes[4000] ^= 1;
  EXPECT_TRUE(Eventually([&] { return source.Refresh().swapped; }));
  munmap(bytes, 4096);
}

TEST(ModelSource, ReadersKeepTheirVersionAndTheOldOneIsFreedByRefresh) {
  const TempDir temp;
  const fs::path store = temp.Copy(Rooms("models"), "models");
  ModelSource source({store});
  source.Refresh();
  const std::weak_ptr<const Model> first = source.Current();
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      while (!stop.stop_requested())
        ASSERT_EQ(source.Current()->parameters->cameras.back().size.width, 640);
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
