#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

namespace fathom {

// Bounds the memory that calls hold together. One lease at a time may be an overdraft, which does
// not count against the limit. So a request of any size gets its turn, and keeps no smaller one
// out. Thread-safe.
class MemoryBudget {
 public:
  // Gives its bytes back when it is destroyed. One thread calls it at a time.
  class Lease {
   public:
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { KeepForReply(0); }

    // The work is done, and only a reply of `bytes` stays, until the client has read it.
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

  // It outlives its leases.
  explicit MemoryBudget(int64_t bytes) : limit_(bytes) {}

  // Returns at once, with null if `bytes` neither fit nor can be the overdraft. With `priority`,
  // the limit is twice as high.
  std::unique_ptr<Lease> TryTake(int64_t bytes, bool priority = false);

  // Waits until `bytes` fit, or it is their turn to be the overdraft. It waits for work, which
  // always ends, but not for a client: it returns null once a reply has kept the overdraft for
  // `max_wait_for_reader`.
  std::unique_ptr<Lease> Take(
      int64_t bytes, std::chrono::milliseconds max_wait_for_reader = std::chrono::seconds(2));

  int64_t taken() const;  // With the overdraft.

 private:
  using Clock = std::chrono::steady_clock;

  std::unique_ptr<Lease> Grant(int64_t bytes, int64_t limit, bool may_overdraw);

  const int64_t limit_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  int64_t within_limit_ = 0;
  const Lease* overdraft_ = nullptr;
  std::optional<Clock::time_point> overdraft_unread_since_;
  std::list<int64_t> waiting_;  // The bytes that each Take() wants, oldest first.
};

}  // namespace fathom
