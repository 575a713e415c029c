#!/usr/bin/env bash
# run.sh [SECONDS [SEED]]: builds the parsers with libFuzzer and the sanitizers, and fuzzes all at once.
# The corpora, logs and any failing input stay in build/fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/dev/clang.sh
source tools/dev/clang.sh
work=$PWD/build/fuzz
prefix=$PWD/.env/build
sources=(tests/fuzz/{main,targets}.cc engine/base/bearer_tokens.cc engine/dataset/layouts/csv.cc
  engine/io/bag/*.cc engine/io/camera/*.cc engine/io/formats/{depth_header,npy}.cc engine/io/image/*.cc
  engine/io/tensors/{byte_source,reader,safetensors,table}.cc
  engine/model/format1.cc engine/stages/backbone/config.cc server/http/form.cc)
# The ABI flag and NDEBUG_SANITIZER match the libraries, which GCC built without sanitizers.
flags=("${clang_flags[@]}" -std=c++20 -O1 -g1 "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all
  -fclang-abi-compat=17 -DNDEBUG -DNDEBUG_SANITIZER -I. -isystem"$prefix"/include/{opencv4,eigen3})

mkdir -p "$work"
FATHOM_SEEDS=$work/corpus build/tests/engine_tests --gtest_filter='Parsers.*' >/dev/null 2>&1
(cd "$work" && dirname "${sources[@]}" | xargs mkdir -p)
printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -I {} ccache clang "${flags[@]}" -c {} -o "$work/{}.o"
objects=("${sources[@]/#/$work/}")
# The libraries hold each folder as one object, and so define the parsers again. The first definition,
# which is the instrumented one, is used.
clang "${flags[@]}" "${objects[@]/%/.o}" build/engine/libfathom_{engine,base}.a -o "$work/fuzzer" \
  -L"$prefix/lib" -Wl,-rpath,"$prefix/lib",--as-needed,--allow-multiple-definition "$prefix"/lib/libabsl_*.so \
  -lopencv_{core,imgproc,imgcodecs} -l{crypto,curl,heif,hwy,Iex,isal,jpeg,lcms2,lz4,OpenEXR,tiff,webp,webpdemux,yaml-cpp,z,zstd}

declare -A runs
for corpus in "$work"/corpus/*; do
  name=$(basename "$corpus")
  FATHOM_FUZZ=$name "$work/fuzzer" "$corpus" -max_total_time="${1:-600}" -timeout=20 -close_fd_mask=2 -seed="${2:-0}" \
    -artifact_prefix="$work/$name-" >"$work/$name.log" 2>&1 &
  runs[$name]=$!
done
failed=0
for name in "${!runs[@]}"; do
  wait "${runs[$name]}" || { failed=1 && tail -n 60 "$work/$name.log"; }
  echo "$name: $(grep -E '^(Done|SUMMARY)' "$work/$name.log")"
done
exit $failed
