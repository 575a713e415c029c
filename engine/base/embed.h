#pragma once

// Embeds the file at `path` between the symbols `name`_begin and `name`_end. The assembler's
// .incbin is fast, whereas the compiler would have to parse an array of megabytes of digits. The
// build must put the file's checksum on the command line, or a compiler cache would miss a change
// to the file.
#define FATHOM_EMBED(name, path)                                                                   \
  asm(".pushsection .rodata\n" #name "_begin: .incbin \"" path "\"\n" #name "_end:\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[], name##_end[]
