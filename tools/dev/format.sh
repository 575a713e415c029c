#!/usr/bin/env bash
# Formats every source file in place.
set -euo pipefail
cd "$(dirname "$0")/../.."
git ls-files -z --cached --others --exclude-standard '*.cc' '*.h' '*.proto' | xargs -0 clang-format -i
git ls-files -z --cached --others --exclude-standard '*.py' '*.pyi' | xargs -0 ruff format --quiet --no-cache
(cd server/http && biome format --write .)
