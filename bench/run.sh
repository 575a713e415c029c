#!/usr/bin/env bash
# run.sh BUILD [PART...]: the figures of docs/benchmarks.md, from the data sets under $FATHOM_DATA.
set -euo pipefail
# shellcheck source=scripts/server.sh
source "$(dirname "$0")/../scripts/server.sh"
data=${FATHOM_DATA:?must name the folder that holds nyu/, tum/ and kitti/}
PATH=$1/bin:$1/bench:$PATH
work=$1/bench/work
shift
sets=(nyu tum kitti)

heading() { printf '\n## %s\n\n' "$*"; }
crop() { [[ $1 != nyu ]] || echo --eigen-crop; }

train_one() {
  local name=$1
  shift
  command time --format "$name: %e s, %M KiB at the peak" --output "$work/time" \
    fathom-train "$@" --out "$work/$name" >"$work/$name.log" 2>&1
  cat "$work/time"
  echo "  model: $(stat --format %s "$work/$name/1/model.bin") bytes"
}

train() {
  heading Training
  rm -rf "$work"
  mkdir -p "$work"
  for set in "${sets[@]}"; do train_one "$set" "$data/$set/train"; done
  train_one all "$data"/{nyu,tum,kitti}/train
  fathom-rooms --out "$work/rendered/train" --rooms 40
  fathom-rooms --out "$work/rendered/revisit" --rooms 40 --revisit
  train_one rooms "$work/rendered/train"
}

# score MODEL DATASET [FLAG]: every method, through a server.
score() {
  heading "$1 on ${2#"$data"/}"
  start_server "$work/server.log" fathom-server --models "$work/$1"
  for method in $(fathom info --server "$server_address" | sed -n 's/^Methods://p' | tr -d ,); do
    fathom eval "${@:2}" --server "$server_address" --method "$method" --uncertainty 2>/dev/null
  done
  stop_server
}

accuracy() {
  for set in "${sets[@]}"; do
    mapfile -t flags < <(crop "$set")
    score "$set" "$data/$set/val" "${flags[@]}"
    score all "$data/$set/val" "${flags[@]}"
  done
  score rooms "$work/rendered/revisit"
  score nyu "$data/kitti/val"
}

ablations() {
  for set in "${sets[@]}"; do
    mapfile -t flags < <(crop "$set")
    heading "Ablations of all on $set/val"
    fathom-ablate "$data/$set/val" --models "$work/all" "${flags[@]}"
    [[ $set != nyu ]] || flags+=(--trained-on "$data/nyu/train")
    heading "Ablations of $set on $set/val"
    fathom-ablate "$data/$set/val" --models "$work/$set" "${flags[@]}"
  done
}

# time_requests SET [FLAG...]: the client and the server share one core.
time_requests() {
  heading "Requests on one core: $*"
  start_server "$work/server.log" taskset --cpu-list 0 fathom-server --models "$work/$1"
  taskset --cpu-list 0 fathom-speed "$data/$1/val/rgb" --unit "$data/nyu/val/rgb" \
    --models "$work/$1" --server "$server_address" "${@:2}"
  echo "server: $(grep VmHWM "/proc/$server_pid/status")"
  stop_server
}

speed() {
  time_requests nyu --peers
  time_requests tum
  time_requests kitti
  time_requests nyu --width 4000 --count 20
  heading "Throughput, with the client on the same cores"
  start_server "$work/server.log" fathom-server --models "$work/nyu"
  fathom load "$data/nyu/val/rgb" --server "$server_address" --concurrency 4 --seconds 5
  stop_server
  heading "The command line, from start to exit"
  local images=("$data"/nyu/val/rgb/*)
  for input in "${images[0]}" "$data/nyu/val/rgb"; do
    printf '%s: ' "${input#"$data"/}"
    command time --format '%e s' fathom estimate "$input" --out "$work/depth" --models "$work/nyu" 2>&1 |
      tail -n 1
  done
}

[[ $# -gt 0 ]] || set -- train accuracy ablations speed
for part in "$@"; do
  case $part in
    train) train ;;
    accuracy) accuracy ;;
    ablations) ablations ;;
    speed) speed ;;
    figures) fathom-figures "$work/rooms" "$(dirname "$0")/../docs/images" ;;
    *) echo "unknown part '$part'; the parts are train, accuracy, ablations, speed and figures" >&2 && exit 2 ;;
  esac
done
