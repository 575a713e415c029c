#!/usr/bin/env bash
# tidy.sh [FILE...]: clang-tidy on those sources, or on all.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/dev/clang.sh
source tools/dev/clang.sh

# The build's commands, for Clang, which needs precompiled headers of its own. One SIMD target is enough
# to read the code; the compiler builds them all.
mkdir -p build/tidy
sed -E -e "s|(\"command\": \")[^ ]+|\1$(type -P clang) ${clang_flags[*]} -DHWY_COMPILE_ONLY_STATIC -Wno-unknown-warning-option|" \
  -e 's|-x c\+\+-header -include [^ ]+ -o [^ ]+ -c ([^ ]+)\.cxx|-fpch-instantiate-templates -x c++-header -Xclang -include -Xclang \1 \1.cxx -o \1.clang|' \
  -e 's| -fno-tree-[a-z-]+||' \
  -e 's|-include ([^ ]+cmake_pch.hxx)|-include-pch \1.clang|' \
  build/compile_commands.json >build/tidy/compile_commands.json
grep -oP '"command": \K.*-x c\+\+-header.*"' build/tidy/compile_commands.json |
  sed 's/^/eval /' | xargs -d '\n' -n 1 -P "$(nproc)" bash -c

files=("$@")
[[ $# -gt 0 ]] || mapfile -t files < <(git ls-files --cached --others --exclude-standard '*.cc')
# A source that is compiled as part of a unit (tools/cmake/unity.cmake) is linted as part of it too.
mapfile -t units < <(grep -oP '"file": "\K.*/Unity/[^"]+' build/compile_commands.json)
for file in "${files[@]}"; do
  grep --files-with-matches --fixed-strings "\"$PWD/$file\"" "${units[@]}" || echo "$PWD/$file"
done | sort --unique | xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy -p build/tidy --quiet --config-file .clang-tidy
