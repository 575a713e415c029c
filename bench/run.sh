#!/usr/bin/env bash
# run.sh BUILD [PART...]: the figures of docs/benchmarks.md, from the data sets under $FATHOM_DATA.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"
# shellcheck source=scripts/server.sh
source "$root/scripts/server.sh"
data=${FATHOM_DATA:?must name the folder that holds nyu/, tum/ and kitti/}
PATH=$1/bin:$1/bench:$PATH
work=$1/bench/work
shift
sets=(nyu tum kitti)
nyu_fov=63.3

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
  train_one nyu "$data/nyu/train" --fov "$nyu_fov"
  for set in tum kitti; do train_one "$set" "$data/$set/train"; done
  train_one all "$data"/{nyu,tum,kitti}/train --backbone none
  fathom-rooms --out "$work/rendered/train" --rooms 40
  fathom-rooms --out "$work/rendered/revisit" --rooms 40 --revisit
  train_one rooms "$work/rendered/train" --backbone none
}

# score MODEL DATASET [FLAG]: every method, through a server.
score() {
  heading "$1 on ${2#"$data"/}"
  local models=(--models "$work/$1")
  [[ $1 != starter ]] || models=()
  start_server "$work/server.log" fathom-server "${models[@]}"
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
  score starter "$data/nyu/val" --eigen-crop
  score starter "$data/kitti/val"
  heading "nyu on nyu/val, zoomed 1.5 times"
  fathom-ablate "$data/nyu/val" --models "$work/nyu" --zoom-from "$nyu_fov"
}

# Evenly spaced pairs of NYU.
curve() {
  for pairs in 10 50 200; do
    local subset=$work/subsets/$pairs
    rm -rf "$subset" "${work:?}/$pairs"
    mkdir -p "$subset"
    ln -s "$(realpath "$data/nyu/train")"/{rgb,depth} "$subset"
    awk -v n="$pairs" 'NR == 1 || int((NR - 1) * n / 795) > int((NR - 2) * n / 795)' \
      "$data/nyu/train/pairs.csv" >"$subset/pairs.csv"
    train_one "$pairs" "$subset"
    score "$pairs" "$data/nyu/val" --eigen-crop
  done
}

peers() {
  heading "Beside ONNX Runtime, on one core"
  use_environment "$root/bench/environment.yml" "$root/.env/peers"
  start_server "$work/server.log" taskset --cpu-list 0 fathom-server --models "$work/nyu"
  taskset --cpu-list 0 python "$root/bench/peers.py" "$data/nyu/val/rgb" --server "$server_address" --work "$work"
  stop_server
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
  time_requests nyu --peers --count 60
  time_requests tum --count 30
  time_requests kitti
  time_requests nyu --width 4000 --count 10
  heading "Throughput, with the client on the same cores"
  start_server "$work/server.log" fathom-server --models "$work/nyu"
  for method in fast accurate; do
    fathom load "$data/nyu/val/rgb" --server "$server_address" --method $method --concurrency 4 --seconds 5
  done
  stop_server
  heading "The command line, from start to exit"
  local images=("$data"/nyu/val/rgb/*)
  for input in "${images[0]}" "$data/nyu/val/rgb"; do
    for method in fast accurate; do
      printf '%s, %s: ' "${input#"$data"/}" $method
      command time --format '%e s' fathom estimate "$input" --out "$work/depth" --models "$work/nyu" \
        --method $method 2>&1 | tail -n 1
    done
  done
}

video() {
  local clip=$data/clips/big_buck_bunny.mp4 frames=$work/frames
  heading "Rendering, flicker and key frames, with the starter"
  rm -rf "$frames"
  mkdir -p "$frames"
  ffmpeg -v error -i "$data/clips/tears_of_steel.webm" -t 20 "$frames/%04d.bmp"
  taskset --cpu-list 0 fathom-motion --photos "$data/nyu/val/rgb" --frames "$frames"
  heading "tum/val as a stream"
  fathom-motion --recording "$data/tum/val" --models "$work/tum"
  heading "Converting 720p, once and ten times over"
  for loops in 0 9; do
    ffmpeg -v error -y -stream_loop $loops -i "$clip" -c copy "$work/clip.mp4"
    for method in fast accurate; do
      command time --format '%e s, %M KiB at the peak' fathom stereo "$work/clip.mp4" --out "$work/stereo.mp4" \
        --method $method 2>&1 | tail -n 2
    done
  done
}

[[ $# -gt 0 ]] || set -- train accuracy curve ablations speed peers operations video
for part in "$@"; do
  case $part in
    train) train ;;
    accuracy) accuracy ;;
    curve) curve ;;
    ablations) ablations ;;
    speed) speed ;;
    peers) peers ;;
    video) video ;;
    operations) "$root/bench/operations.sh" "$work/nyu" "$data/nyu/val/rgb" "$work" ;;
    figures) fathom-figures "$work/rooms" "$root/docs/images" ;;
    *) echo "unknown part '$part'; see docs/benchmarks.md" >&2 && exit 2 ;;
  esac
done
