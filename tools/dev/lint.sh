#!/usr/bin/env bash
# Runs every static check on every source file.
set -euo pipefail
cd "$(dirname "$0")/../.."

sources() { git ls-files -z --cached --others --exclude-standard "$@"; }

sources '*.cc' '*.h' '*.proto' | xargs -0 clang-format --dry-run --Werror
sources '*.cc' '*.h' | xargs -0 python tools/dev/check_includes.py
buf lint proto
sources '*.sh' dev .ci/run | xargs -0 shellcheck --external-sources
sources '*.py' '*.pyi' | xargs -0 ruff format --quiet --check --no-cache
sources '*.py' '*.pyi' | xargs -0 ruff check --quiet --no-cache
sources '*.py' '*.pyi' ':!tests' | xargs -0 mypy --strict --ignore-missing-imports --cache-dir /dev/null
(cd server/http && biome ci --error-on-warnings .)
CONDA_PREFIX=$PWD/.env/lint tsc --project server/http
tools/dev/tidy.sh "$@"
echo "lint: clean"
