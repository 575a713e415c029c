#pragma once

// Declares `name`_begin and `name`_end around the bytes of the file at `path`. The assembler
// includes a file at once, where the compiler would parse megabytes of digits. The build must name
// the file's checksum in the command, or a compiler cache would miss a change to it.
#define FATHOM_EMBED(name, path)                                                                   \
  asm(".pushsection .rodata\n" #name "_begin: .incbin \"" path "\"\n" #name "_end:\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[], name##_end[]
