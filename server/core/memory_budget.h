#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

namespace fathom {

// Bounds the total memory that calls hold. One lease at a time may be an overdraft, which does not
// count against the limit, so a request of any size gets its turn without blocking smaller
// requests. The class is thread-safe.
class MemoryBudget {
 public:
  // Holds bytes of the budget until it is destroyed. Only one thread at a time may use a Lease.
  class Lease {
   public:
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { KeepForReply(0); }

    // Shrinks the lease to `bytes` once the work is done, to cover the reply until it has been
    // read.
    void KeepForReply(int64_t bytes);

    bool overdraft() const { return overdraft_; }

   private:
    friend MemoryBudget;
    Lease(MemoryBudget& budget, int64_t bytes, bool overdraft)
        : budget_(budget), bytes_(bytes), overdraft_(overdraft) {}

    MemoryBudget& budget_;
    int64_t bytes_;
    bool overdraft_;
  };

  // The budget must outlive its leases.
  explicit MemoryBudget(int64_t bytes) : limit_(bytes) {}

  // Returns a lease without waiting, or null if `bytes` do not fit and the overdraft is
  // unavailable. `priority` doubles the limit.
  std::unique_ptr<Lease> TryTake(int64_t bytes, bool priority = false);

  // Waits until `bytes` fit or the overdraft is free for this call. Work always ends, but a client
  // may never read, so this returns null once an unread reply has held the overdraft for
  // `max_wait_for_reader`.
  std::unique_ptr<Lease> Take(
      int64_t bytes, std::chrono::milliseconds max_wait_for_reader = std::chrono::seconds(2));

  int64_t taken() const;  // The total includes the overdraft.

 private:
  using Clock = std::chrono::steady_clock;

  std::unique_ptr<Lease> Grant(int64_t bytes, int64_t limit, bool may_overdraw);

  const int64_t limit_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  int64_t within_limit_ = 0;
  const Lease* overdraft_ = nullptr;
  std::optional<Clock::time_point> overdraft_unread_since_;
  std::list<int64_t> waiting_;  // Each waiting Take() has its byte count here, oldest first.
};

}  // namespace fathom
