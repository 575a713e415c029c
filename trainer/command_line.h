#pragma once

namespace fathom {

// Runs the `fathom-train` program, and returns its exit code.
int RunTrainer(int argc, char** argv);

}  // namespace fathom
