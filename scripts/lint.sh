#!/usr/bin/env bash
# Runs every static check on every source file.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { git ls-files -z --cached --others --exclude-standard "$@"; }

sources '*.cc' '*.h' '*.proto' | xargs -0 clang-format --dry-run --Werror
buf lint proto
sources '*.sh' dev .ci/run | xargs -0 shellcheck --external-sources
sources '*.py' | xargs -0 ruff format --quiet --line-length 100 --check --no-cache
sources '*.py' | xargs -0 ruff check --quiet --no-cache
sources '*.py' | xargs -0 mypy --strict --ignore-missing-imports --cache-dir /dev/null
# One SIMD target is enough to read the code; the compiler builds them all. The environment's
# compiler finds its headers by itself, so the compile commands do not name them.
sources '*.cc' | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build --quiet \
  --extra-arg=-DHWY_COMPILE_ONLY_STATIC --extra-arg=-isystem"$PWD"/.env/build/include
echo "lint: clean"
