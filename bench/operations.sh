#!/usr/bin/env bash
# operations.sh MODELS IMAGES WORK: a server under overload, swaps and huge images. The server has
# the first core, and the client the second.
set -euo pipefail
# shellcheck source=tools/dev/server.sh
source "$(dirname "$0")/../tools/dev/server.sh"
images=$2
work=$3/operations
rm -rf "$work"
mkdir -p "$work/models"
cp -r "$1/1" "$work/models/1"
cp -r "$1/1" "$work/spare"

load() { taskset --cpu-list 1 fathom load --server "$server_address" "$@" 2>/dev/null || true; }
status() { grep -E "^($1)" "/proc/$server_pid/status" | xargs; }
start_server "$work/server.log" taskset --cpu-list 0 fathom-server --models "$work/models" --poll-seconds 0.1

for method in fast accurate; do
  echo "$method at its peak, then at ten times that with a deadline of 1 s:"
  load "$images" --method $method --concurrency 3 --seconds 4 | tee "$work/peak"
  rate=$(awk 'NR == 1 { print 10 * $6 }' "$work/peak")
  load "$images" --method $method --rate "$rate" --timeout 1 --seconds 8
  status 'Threads|VmHWM'
done
stop_server

echo "Steady, then through 100 swaps:"
start_server "$work/server.log" fathom-server --models "$work/models" --poll-seconds 0.1
fathom load "$images" --server "$server_address" --rate 10 --seconds 15
status VmRSS
fathom load "$images" --server "$server_address" --rate 10 --seconds 40 &
for ((swap = 0; swap < 100; swap++)); do
  if ((swap % 2)); then mv "$work"/{models/2,spare}; else mv "$work"/{spare,models/2}; fi
  until (($(grep -c 'Serving model' "$work/server.log") > swap + 1)); do sleep 0.05; done
done
echo "the swaps ended after $SECONDS s of this script"
wait $!
status VmRSS

echo "64 callers with a file of 100 MB that holds 33 megapixels:"
{
  printf 'BM\0\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\0\x20\0\0\0\x10\0\0\x01\0\x18\0'
  head -c $((24 + 8192 * 4096 * 3)) /dev/zero
} >"$work/huge.bmp"
load "$work/huge.bmp" --concurrency 64 --seconds 5
status 'Threads|VmHWM'
