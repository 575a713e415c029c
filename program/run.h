// How every Fathom program starts and ends.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

namespace CLI {
class App;
}  // namespace CLI

namespace fathom {

// Sets up the allocator, logging and OpenCV. Call it before any thread starts.
void PrepareProcess();

// Parses the command line, calls `run`, and returns the exit code: 0, 1 for a failure, which it
// prints, or 2 for a bad command line.
int RunProgram(CLI::App& app, int argc, char** argv, absl::FunctionRef<absl::Status()> run);

// One line on standard error. Thread-safe.
void PrintProblem(std::string_view message);

}  // namespace fathom
