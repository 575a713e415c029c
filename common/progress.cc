#include "common/progress.h"

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <mutex>
#include <optional>
#include <vector>

#include <absl/strings/str_format.h>
#include <indicators/progress_bar.hpp>

namespace fathom {
namespace {

namespace option = indicators::option;
using Clock = std::chrono::steady_clock;

}  // namespace

class Progress::Display {
 public:
  Display(std::string_view label, int count)
      : label_(absl::StrFormat("%-22s", label)),
        count_(count),
        bar_(option::PrefixText(label_), option::BarWidth(10), option::MaxProgress(count),
             option::ShowPercentage(true), option::ShowElapsedTime(true),
             option::ShowRemainingTime(true), option::Stream(std::cerr)) {}

  // Sets the number of finished items to `done`, or adds one if `done` is absent.
  void Show(std::optional<int> done) {
    const std::scoped_lock lock(mutex_);
    const int next = std::min(done.value_or(done_ + 1), count_);
    if (next <= done_) return;
    done_ = next;
    const Clock::time_point now = Clock::now();
    const auto interval = std::chrono::milliseconds(terminal_ ? 100 : 10'000);
    if (done_ < count_ && now - shown_ < interval) return;
    shown_ = now;
    if (terminal_) {
      bar_.set_progress(done_);
    } else {
      const double seconds = std::chrono::duration<double>(now - start_).count();
      std::cerr << absl::StrFormat("%s%3d%% (%d/%d) %.1f s, %.0f s remaining\n", label_,
                                   int64_t{100} * done_ / count_, done_, count_, seconds,
                                   seconds * (count_ - done_) / done_);
    }
  }

 private:
  const std::string label_;
  const int count_;
  const bool terminal_ = isatty(STDERR_FILENO);
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point shown_ = start_;
  int done_ = 0;
  indicators::ProgressBar bar_;
};

Progress::Progress(std::string_view label, int count)
    : display_(std::make_unique<Display>(label, count)) {}
Progress::~Progress() = default;
void Progress::Tick() { display_->Show(std::nullopt); }
void Progress::Reach(int done) { display_->Show(done); }

DownloadProgress ShowDownload() {
  return [bar = std::shared_ptr<Progress>()](int64_t done, int64_t total) mutable {
    const int megabytes = std::max<int>(total / 1'000'000, 1);
    if (bar == nullptr) bar = std::make_shared<Progress>("Fetching backbone, MB", megabytes);
    bar->Reach(done * megabytes / total);
  };
}

void Workers::Run(std::string_view label, int count, absl::FunctionRef<void(int)> work) const {
  Progress progress(label, count);
  const auto step = [&](int index) {
    work(index);
    if (show_progress) progress.Tick();
  };
  ParallelFor(count, step, threads);
}

absl::Status Workers::Try(std::string_view label, int count,
                          absl::FunctionRef<absl::Status(int)> work) const {
  std::vector<absl::Status> results(count);
  Run(label, count, [&](int index) { results[index] = work(index); });
  absl::Status first;
  for (const absl::Status& result : results) first.Update(result);
  return first;
}

}  // namespace fathom
