#pragma once

namespace fathom {

// Runs the `fathom-server` program, and returns its exit code.
int RunServer(int argc, char** argv);

}  // namespace fathom
