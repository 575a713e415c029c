// Start-up and exit code that every Fathom program shares.
#pragma once

#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

namespace CLI {
class App;
}  // namespace CLI

namespace fathom {

// Sets up Fathom's own copies of OpenCV and the log, which has warnings and errors until
// absl::SetMinLogLevel() says otherwise. Call it once.
void PrepareLibraries();

// Also sets up the allocator and signals. Call it before any thread starts.
void PrepareProcess();

// Parses the command line, calls `run`, and returns the exit code: 0, 1 for a failure, which it
// prints, or 2 for a bad command line. With an `environment_prefix` such as FATHOM_, a flag --a-b
// that is not given is taken from FATHOM_A_B.
int RunProgram(CLI::App& app, int argc, char** argv, absl::FunctionRef<absl::Status()> run,
               std::string_view environment_prefix = "");

// Lowers the priority of the calling thread and of the threads that it starts later.
void LowerThreadPriority();

// Writes `message` to standard error as one line, escaped by Printable(). Thread-safe.
void PrintProblem(std::string_view message);

}  // namespace fathom
