#pragma once

#include <memory>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "engine/base/parallel.h"
#include "engine/io/hub/download.h"

namespace fathom {

// Reports progress and the remaining time on standard error: as a bar on a terminal, and as plain
// lines in a log. Thread-safe.
class Progress {
 public:
  Progress(std::string_view label, int count);
  ~Progress();

  void Tick();
  void Reach(int done);

 private:
  class Display;
  std::unique_ptr<Display> display_;
};

// Returns a callback that shows the progress of the backbone's download.
DownloadProgress ShowDownload();

// Runs a program's long loops in parallel.
struct Workers {
  int threads = AvailableCpus();
  bool show_progress = false;

  // Calls ParallelFor, and reports progress under `label` if `show_progress` is set.
  void Run(std::string_view label, int count, absl::FunctionRef<void(int)> work) const;

  // Works like Run() for work that can fail. Runs every index, and returns the failure with the
  // lowest one.
  absl::Status Try(std::string_view label, int count,
                   absl::FunctionRef<absl::Status(int)> work) const;
};

}  // namespace fathom
