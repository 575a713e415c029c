# The linters, kept apart so that building Fathom does not download them.
name: fathom-lint
channels: [conda-forge, nodefaults]
dependencies:
  - buf
  - clang=22
  - clang-tools=22
  - compiler-rt=22
  - mypy
  - ruff
  - shellcheck
