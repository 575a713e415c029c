#pragma once

#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "engine/backbone/download.h"
#include "engine/base/parallel.h"

namespace fathom {

// Shows the backbone's download on standard error, as Workers do their loops.
DownloadProgress ShowDownload();

// Runs the long loops of a program.
struct Workers {
  int threads = AvailableCpus();
  bool show_progress = false;

  // ParallelFor, shown on standard error: as a bar on a terminal, and as plain lines in a log.
  void Run(std::string_view label, int count, absl::FunctionRef<void(int)> work) const;

  // The same for work that can fail. Returns the failure with the lowest index.
  absl::Status Try(std::string_view label, int count,
                   absl::FunctionRef<absl::Status(int)> work) const;
};

}  // namespace fathom
