#include "server/command_line.h"

int main(int argc, char** argv) { return fathom::RunServer(argc, argv); }
