// The module also holds the package's programs, so that the wheel has only one copy of the engine
// and the starter model. _fathom_commands.py calls them.
#include "client/cli/command_line.h"
#include "server/command_line.h"
#include "trainer/command_line.h"

#pragma GCC visibility push(default)
extern "C" {

int RunFathom(int argc, char** argv) { return fathom::RunCommandLine(argc, argv); }
int RunFathomServer(int argc, char** argv) { return fathom::RunServer(argc, argv); }
int RunFathomTrain(int argc, char** argv) { return fathom::RunTrainer(argc, argv); }
}
#pragma GCC visibility pop
