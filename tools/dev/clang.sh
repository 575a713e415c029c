# shellcheck shell=bash disable=SC2034
# What makes Clang see the headers and libraries that the build's GCC finds by itself.
clang_flags=(--driver-mode=g++ --no-default-config --target="$(g++ -dumpmachine)" --sysroot="$(g++ -print-sysroot)"
  --gcc-install-dir="$(dirname "$(g++ -print-libgcc-file-name)")" -isystem"$PWD/.env/build/include")
