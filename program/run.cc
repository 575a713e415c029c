#include "program/run.h"

#include <malloc.h>

#include <cstdlib>
#include <iostream>

#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <CLI/CLI.hpp>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "engine/base/status.h"

namespace fathom {

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread yet.
void PrepareProcess() {
  // By default glibc returns each request's image planes to the kernel, and the next request
  // has to fault them back in.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  setenv("OPENCV_IO_ENABLE_OPENEXR", "1", /*replace=*/0);

  cv::setNumThreads(0);  // Requests run in parallel, and each on one thread.
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverity::kWarning);
}
// NOLINTEND(concurrency-mt-unsafe)

int RunProgram(CLI::App& app, int argc, char** argv, absl::FunctionRef<absl::Status()> run) {
  PrepareProcess();
  app.set_version_flag("--version", app.get_name() + " " FATHOM_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  absl::Status status = CatchAs(absl::StatusCode::kInternal, run);
  if (!std::cout.flush()) status.Update(absl::DataLossError("could not write to standard output"));
  if (status.ok()) return 0;
  PrintProblem(absl::StrCat(app.get_name(), ": ", status.message()));
  return 1;
}

void PrintProblem(std::string_view message) { std::cerr << absl::StrCat(message, "\n"); }

}  // namespace fathom
