# The linters, kept apart so that building Fathom does not download them.
name: fathom-lint
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.12
  - biome=2
  - buf
  - clang=22
  - clang-tools=22
  - compiler-rt=22
  - mypy
  - numpy
  - pillow
  - ruff
  - shellcheck
  - typescript
