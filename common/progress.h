#pragma once

#include <memory>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "engine/base/parallel.h"
#include "engine/io/hub/download.h"

namespace fathom {

// On standard error, with the time that remains: as a bar on a terminal, and as plain lines in a
// log. Thread-safe.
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

// Shows the backbone's download.
DownloadProgress ShowDownload();

// Runs the long loops of a program.
struct Workers {
  int threads = AvailableCpus();
  bool show_progress = false;

  // ParallelFor, with its progress.
  void Run(std::string_view label, int count, absl::FunctionRef<void(int)> work) const;

  // The same for work that can fail. Returns the failure with the lowest index.
  absl::Status Try(std::string_view label, int count,
                   absl::FunctionRef<absl::Status(int)> work) const;
};

}  // namespace fathom
