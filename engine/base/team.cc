#include "engine/base/team.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <climits>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/base/parallel.h"
#include "engine/base/without_ipp.h"

namespace fathom {
namespace {

// Waking a thread takes as long as many a task, so an idle helper polls for this long, and then
// ends. No thread is kept between requests.
constexpr std::chrono::milliseconds kLinger(2);

std::atomic<int> busy_threads = 0;
// A forked child has none of its parent's other threads.
[[maybe_unused]] const int kResetAtFork =
    pthread_atfork(nullptr, nullptr, [] { busy_threads = 0; });
thread_local Team::Members* own_team = nullptr;

}  // namespace

class Team::Members {
 public:
  explicit Members(int threads) : limit_(threads) {
    own_team = this;
    ++busy_threads;
  }

  ~Members() {
    over_ = true;
    threads_.clear();
    --busy_threads;
    own_team = nullptr;
  }

  int Width() const { return 1 + helpers_ + std::max(0, limit_ - busy_threads); }

  void Run(int count, absl::FunctionRef<void(int)> work) {
    Loop loop{work, count};
    std::vector<Task> others;
    for (int index = 1; index < count; ++index) others.push_back({&loop, index});
    {
      const std::scoped_lock lock(mutex_);
      tasks_.insert(tasks_.end(), others.begin(), others.end());
      waiting_ = tasks_.size();
      Recruit(count - 1);
    }
    Do({&loop, 0});
    while (loop.unfinished > 0) {
      if (!DoNext()) std::this_thread::yield();
    }
    if (loop.failure) std::rethrow_exception(loop.failure);
  }

 private:
  struct Loop {
    absl::FunctionRef<void(int)> work;
    std::atomic<int> unfinished;
    std::exception_ptr failure;
  };

  struct Task {
    Loop* loop;
    int index;
  };

  void Recruit(int wanted) {
    std::erase_if(threads_, [](const std::future<void>& thread) {
      return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    for (int busy = busy_threads; helpers_ < wanted && busy < limit_; busy = busy_threads) {
      if (!busy_threads.compare_exchange_strong(busy, busy + 1)) continue;
      ++helpers_;
      try {
        threads_.reserve(threads_.size() + 1);
        threads_.push_back(std::async(std::launch::async, [this] { Help(); }));
      } catch (const std::exception&) {
        // A container may limit threads, and the request can do without.
        Leave();
        return;
      }
    }
  }

  void Help() {
    using Clock = std::chrono::steady_clock;
    const WithoutIpp without_ipp;
    own_team = this;
    for (auto end = Clock::now() + kLinger; !over_ && busy_threads <= limit_;) {
      if (DoNext()) {
        end = Clock::now() + kLinger;
      } else if (Clock::now() < end) {
        std::this_thread::yield();
      } else {
        break;
      }
    }
    Leave();
  }

  void Leave() {
    --helpers_;
    --busy_threads;
  }

  // Returns false if no task was waiting.
  bool DoNext() {
    if (waiting_ == 0) return false;
    std::unique_lock lock(mutex_);
    if (tasks_.empty()) return false;
    const Task task = tasks_.front();
    tasks_.pop_front();
    waiting_ = tasks_.size();
    lock.unlock();
    Do(task);
    return true;
  }

  void Do(Task task) {
    try {
      task.loop->work(task.index);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      task.loop->failure = std::current_exception();
    }
    --task.loop->unfinished;
  }

  const int limit_;
  std::atomic<bool> over_ = false;
  std::atomic<int> helpers_ = 0;
  std::atomic<size_t> waiting_ = 0;  // This is the size of `tasks_`, for polling without the lock.
  std::mutex mutex_;
  std::deque<Task> tasks_;
  std::vector<std::future<void>> threads_;
};

Team::Team(int threads)
    : members_(own_team == nullptr ? std::make_unique<Members>(
                                         std::min(threads > 0 ? threads : INT_MAX, AvailableCpus()))
                                   : nullptr) {}

Team::~Team() = default;

int SpreadWidth() { return own_team == nullptr ? 1 : own_team->Width(); }

void Spread(int count, absl::FunctionRef<void(int)> work) {
  if (count > 1 && SpreadWidth() > 1) {
    own_team->Run(count, work);
    return;
  }
  for (int index = 0; index < count; ++index) work(index);
}

void SpreadRuns(int count, int step, absl::FunctionRef<void(int first, int size)> work) {
  const int64_t steps = (count + step - 1) / step;
  const int runs = std::min<int64_t>(steps, SpreadWidth());
  const auto start = [&](int run) { return std::min<int>(count, steps * run / runs * step); };
  Spread(runs, [&](int run) { work(start(run), start(run + 1) - start(run)); });
}

void SpreadRows(cv::Size size, absl::FunctionRef<void(cv::Range rows)> work) {
  constexpr int kPixelsToShare = 1 << 15;
  SpreadRuns(size.height, 1 + kPixelsToShare / (1 + size.width),
             [&](int first, int count) { work({first, first + count}); });
}

}  // namespace fathom
