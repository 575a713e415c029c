#!/usr/bin/env bash
# run.sh BUILD [PART...]: the figures of docs/benchmarks.md, from the data sets under $FATHOM_DATA.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
# shellcheck source=tools/dev/environment.sh
source "$root/tools/dev/environment.sh"
# shellcheck source=tools/dev/server.sh
source "$root/tools/dev/server.sh"
data=${FATHOM_DATA:?must name the folder that holds nyu/, tum/ and kitti/}
PATH=$1/bin:$1/bench:$PATH
work=$1/bench/work
shift
sets=(nyu tum kitti)
nyu_fov=63.3
one_core=(taskset --cpu-list 0)
# shellcheck source=bench/speed.sh
source "$root/bench/speed.sh"

heading() { printf '\n## %s\n\n' "$*"; }
crop() { [[ $1 != nyu ]] || echo --eigen-crop; }

# train_one NAME ARGUMENT... adds a version to the store $work/NAME.
train_one() {
  local name=$1
  shift
  command time --format "$name: %e s, %M KiB at the peak" --output "$work/time" \
    fathom-train "$@" --out "$work/$name" >"$work/$name.log" 2>&1
  cat "$work/time"
  echo "  model: $(stat --format %s "$work/$name/$(<"$work/$name/.last-version")/model.bin") bytes"
}

# train_set NAME trains on one of the real sets.
train_set() {
  local fov=()
  [[ $1 != nyu ]] || fov=(--fov "$nyu_fov")
  train_one "$1" "$data/$1/train" "${fov[@]}"
}

# subset DATASET FOLDER CONDITION: the rows of pairs.csv whose number, from 1, meets awk's CONDITION on n.
subset() {
  rm -rf "$2"
  mkdir -p "$2"
  ln -s "$(realpath "$1")"/* "$2"
  rm "$2/pairs.csv"
  awk "{ n = NR - 1 } n == 0 || ($3)" "$1/pairs.csv" >"$2/pairs.csv"
}

train() {
  heading Training
  rm -rf "${work:?}"/{nyu,tum,kitti,all,rendered,rooms}
  for set in "${sets[@]}"; do train_set "$set"; done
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
    [[ $method == accurate ]] || continue
    for quality in low high; do
      echo "At $quality quality:"
      fathom eval "${@:2}" --server "$server_address" --quality $quality --uncertainty 2>/dev/null
    done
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

changes() {
  heading "Cut-outs pasted into tum/val"
  fathom-changes --models "$work/tum" --revisits "$data/tum/val" --cut-from "$data/nyu/val"
  heading "Rearranged rooms"
  fathom-changes --models "$work/rooms" --rooms 40
}

# Evenly spaced pairs of NYU and of KITTI.
curve() {
  for pairs in 10 50 200; do
    rm -rf "${work:?}/$pairs"
    subset "$data/nyu/train" "$work/subset" "int(n * $pairs / 795) > int((n - 1) * $pairs / 795)"
    train_one "$pairs" "$work/subset"
    score "$pairs" "$data/nyu/val" --eigen-crop
  done
  rm -rf "$work/streets"
  subset "$data/kitti/train" "$work/subset" "int(n * 10 / 131) > int((n - 1) * 10 / 131)"
  train_one streets "$work/subset"
  score streets "$data/kitti/val"
}

evidence() {
  local nyu=("$data/nyu/val" --eigen-crop --fov "$nyu_fov")
  start_server "$work/server.log" fathom-server
  given() {
    heading "${*#"$data"/}"
    fathom eval "$@" --server "$server_address" --uncertainty 2>/dev/null
  }
  for kind in points:1 points:20 points:500 row lowres:64x48 length; do given "${nyu[@]}" --simulate $kind; done
  for kind in points:20 points:500; do given "${nyu[@]}" --simulate $kind --outliers 0.1; done
  given "$data/kitti/val" --simulate points:100
  given "$data/kitti/val" --fov 81.4 --camera-height 1.65
  given "$data/cameras" --simulate holes:0.4
  rm -rf "$work/barrel"
  python_of_peers "$root/bench/distort.py" "$data/nyu/val" "$work/barrel" --fov "$nyu_fov"
  given "$work/barrel" --camera "$work/barrel/camera.yaml" --allow-misaligned
  stop_server
}

shapes() {
  for set in everyday middlebury; do
    for options in "--quality medium" "--quality high" "--quality high --models $work/tum"; do
      heading "$set, with $options"
      rm -rf "$work/shapes"
      # shellcheck disable=SC2086
      fathom estimate "$data/$set/rgb" --out "$work/shapes" --format npy $options >/dev/null
      python_of_peers "$root/bench/shapes.py" "$data/$set/inverse" "$work/shapes"
    done
  done
}

retrain() {
  heading "Training on 757 of NYU's pairs, then on all 795"
  rm -rf "$work/grown"
  subset "$data/nyu/train" "$work/subset" "n <= 757"
  train_one grown "$work/subset" --fov "$nyu_fov"
  train_one grown "$data/nyu/train" --fov "$nyu_fov"
  du --summarize --si "$work/grown/.cache"
  score grown "$data/nyu/val" --eigen-crop
}

databases() {
  heading "Large databases, of augmented pairs"
  [[ -f $work/augmented/pairs.csv ]] || fathom-augment "$data/nyu/train" --pairs 100000 --out "$work/augmented"
  for pairs in 1000 10000 100000; do
    rm -rf "${work:?}/$pairs"
    subset "$work/augmented" "$work/subset" "n <= $pairs"
    train_one $pairs "$work/subset" --backbone none
    start_server "$work/server.log" fathom-server --models "$work/$pairs"
    echo "  server: $(grep VmHWM "/proc/$server_pid/status")"
    stop_server
  done
  "${one_core[@]}" fathom-databases "$work"/{1000,10000,100000} --photos "$data/nyu/val/rgb"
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

video() {
  local clip=$data/clips/big_buck_bunny.mp4 frames=$work/frames
  heading "Rendering, flicker and key frames, with the starter"
  rm -rf "$frames"
  mkdir -p "$frames"
  ffmpeg -v error -i "$data/clips/tears_of_steel.webm" -t 20 "$frames/%04d.bmp"
  "${one_core[@]}" fathom-motion --photos "$data/nyu/val/rgb" --frames "$frames"
  heading "tum/val as a stream"
  fathom-motion --recording "$data/tum/val" --models "$work/tum"
  local timed=(time --format '%e s, %M KiB at the peak')
  heading "Converting 720p, once and ten times over"
  for loops in 0 9; do
    ffmpeg -v error -y -stream_loop $loops -i "$clip" -c copy "$work/clip.mp4"
    for method in fast accurate; do
      command "${timed[@]}" fathom stereo "$work/clip.mp4" --out "$work/stereo.mp4" --method $method 2>&1 | tail -n 2
    done
  done
  heading "Converting Tears of Steel"
  command "${timed[@]}" fathom stereo "$data/clips/tears_of_steel.webm" --out "$work/stereo.mp4" 2>&1 | tail -n 2
  heading "1080p HLG to half-sbs, and then FFmpeg's own transcode"
  local hevc=(-c:v libx265 -preset superfast -crf 18 -x265-params log-level=none)
  ffmpeg -v error -y -i "$clip" -an "${hevc[@]}" -vf \
    scale=1920:1080,format=yuv420p10,setparams=color_trc=arib-std-b67:color_primaries=bt2020:colorspace=bt2020nc "$work/hlg.mov"
  command "${timed[@]}" fathom stereo "$work/hlg.mov" --out "$work/stereo.mp4" --layout half-sbs 2>&1 | tail -n 2
  command "${timed[@]}" ffmpeg -v error -y -i "$work/hlg.mov" "${hevc[@]}" "$work/clip.mp4"
}

operations() { "$root/bench/operations.sh" "$work/nyu" "$data/nyu/val/rgb" "$work"; }
figures() { fathom-figures "$work/rooms" "$root/docs/images"; }

parts=(train accuracy evidence shapes changes curve ablations speed retrain databases video operations)
[[ $# -gt 0 ]] || set -- "${parts[@]}"
mkdir -p "$work"
for part in "$@"; do
  if [[ " ${parts[*]} requests interfaces throughput edges features peers figures " != *" $part "* ]]; then
    echo "unknown part '$part'; see docs/benchmarks.md" >&2
    exit 2
  fi
  "$part"
done
