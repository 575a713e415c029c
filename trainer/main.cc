#include "trainer/command_line.h"

int main(int argc, char** argv) { return fathom::RunTrainer(argc, argv); }
