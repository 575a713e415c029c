#include "common/run.h"

#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <CLI/CLI.hpp>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "common/printable.h"
#include "engine/base/environment.h"
#include "engine/base/huge_pages.h"
#include "engine/base/status.h"
#include "engine/simd/limit.h"

namespace fathom {

namespace {

// Replaces Abseil's own log output, which would pass escape codes on to the terminal.
class PrintableLog final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    if (entry.stacktrace().empty()) {
      PrintProblem(entry.text_message_with_prefix());
    } else {
      std::cerr << entry.stacktrace();
    }
  }
};

// Adds flags from environment variables to `words`, unless the command line gives or excludes them.
// CLI11's own support for environment variables silently ignores a bad value.
void AddFromEnvironment(CLI::App& app, std::string_view prefix, std::vector<std::string>& words) {
  const auto commands = app.get_subcommands(
      [&](CLI::App* command) { return !words.empty() && command->check_name(words[0]); });
  const auto is_given = [given = words](const CLI::Option* option) {
    return std::ranges::any_of(given, [&](const std::string& word) {
      return word.substr(0, word.find('=')) == option->get_name();
    });
  };
  for (const CLI::Option* option : (commands.empty() ? app : *commands[0]).get_options()) {
    if (option->get_lnames().empty()) continue;
    const std::string& name = option->get_lnames()[0];
    const std::string variable =
        absl::StrCat(prefix, absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{"-", "_"}})));
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread yet.
    const char* value = std::getenv(variable.c_str());

    if (value == nullptr || name == "help" || name == "version" || is_given(option) ||
        std::ranges::any_of(option->get_excludes(), is_given))
      continue;
    if (*value == '\0') throw CLI::ValidationError(variable, "it is empty");
    words.insert(words.begin() + commands.size(), absl::StrCat("--", name, "=", value));
  }
}

}  // namespace

void PrepareLibraries() {
  if (Environment("FATHOM_ONLY_AVX2")) LimitToAvx2();
  cv::setNumThreads(0);  // Its own threads would take the cores of other requests.
  UseHugePagesForImages();
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  absl::InitializeLog();
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kWarning);
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfinity);
  static auto* const kLog = new PrintableLog;  // Threads may log until the process ends.
  absl::AddLogSink(kLog);
}

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread yet.
void PrepareProcess() {
  // By default glibc returns each request's image planes to the kernel, and the next request
  // has to fault them back in.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  // With SIGXFSZ ignored, a write past the file size limit fails like any other write, with a
  // message and a clean-up.
  std::signal(SIGXFSZ, SIG_IGN);
  setenv("OPENCV_IO_ENABLE_OPENEXR", "1", /*replace=*/0);
  // Otherwise OpenCV lists the folder of libraries three times, for thread pools that we turn off.
  setenv("OPENCV_PARALLEL_BACKEND", "none", /*replace=*/0);
  PrepareLibraries();
}
// NOLINTEND(concurrency-mt-unsafe)

int RunProgram(CLI::App& app, int argc, char** argv, absl::FunctionRef<absl::Status()> run,
               std::string_view environment_prefix) {
  PrepareProcess();
  app.set_version_flag("--version", app.get_name() + " " FATHOM_VERSION);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return Printable(error.what()) + "\nRun with --help for more information.\n";
  });
  try {
    std::vector<std::string> words(argv + 1, argv + argc);
    if (!environment_prefix.empty()) AddFromEnvironment(app, environment_prefix, words);
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  absl::Status status = CatchAs(absl::StatusCode::kInternal, run);
  if (!std::cout.flush()) status.Update(absl::DataLossError("could not write to standard output"));
  if (status.ok()) return 0;
  PrintProblem(absl::StrCat(app.get_name(), ": ", status.message()));
  return 1;
}

void LowerThreadPriority() {
  constexpr int kNiceness = 5;
  // On Linux, this sets the priority of the calling thread only.
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
}

void PrintProblem(std::string_view message) {
  std::cerr << Printable(absl::StripTrailingAsciiWhitespace(message)) + "\n";
}

}  // namespace fathom
