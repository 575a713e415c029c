#include "client/cli/command_line.h"

int main(int argc, char** argv) { return fathom::RunCommandLine(argc, argv); }
