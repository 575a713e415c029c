# shellcheck shell=bash disable=SC2154
# The parts of run.sh that time estimation, with its variables and functions.

need_model() {
  [[ -d $work/$1/1 ]] || train_set "$1"
}

python_of_peers() {
  (
    use_environment "$root/bench/environment.yml" "$root/.env/peers"
    no_proxy=127.0.0.1 PYTHONPATH=$root/build/wheel "${one_core[@]}" python -B "$@"
  )
}

# on_one_core SET COMMAND...: COMMAND shares a core with a server of SET's model, and is given --server.
on_one_core() {
  need_model "$1"
  start_server "$work/server.log" "${one_core[@]}" fathom-server --models "$work/$1"
  "${@:2}" --server "$server_address"
  echo "server: $(grep VmHWM "/proc/$server_pid/status")"
  stop_server
}

# For this command's programs, and all of their libraries.
with_only_avx2() {
  FATHOM_ONLY_AVX2=1 ONEDNN_MAX_CPU_ISA=AVX2 OPENCV_CPU_DISABLE=AVX512-SKX,AVX512F OPENCV_IPP=avx2 "$@"
}

# time_requests SET MODEL FLAG...
time_requests() {
  heading "Requests on $1/val"
  on_one_core "$2" "${one_core[@]}" fathom-speed "$data/$1/val/rgb" --unit "$data/nyu/val/rgb" \
    --models "$work/$2" "${@:3}"
}

requests() {
  time_requests nyu nyu --kernels --count 40
  # This model does without the backbone, so that it trains in a fraction of the time.
  [[ -d $work/desk/1 ]] || train_one desk "$data/tum/train" --backbone none
  time_requests tum desk --count 30
  heading "A lone request on one thread, and on every core"
  fathom-speed "$data/nyu/val/rgb" --unit "$data/nyu/val/rgb" --models "$work/nyu" --count 40
  heading "The same through gRPC, in turns"
  local -A addresses pids
  for threads in 1 2; do
    start_server "$work/server-$threads.log" fathom-server --models "$work/nyu" --threads $threads
    addresses[$threads]=$server_address
    pids[$threads]=$server_pid
  done
  for _ in {1..8}; do
    for threads in 1 2; do
      echo "$threads: $(fathom load "$data/nyu/val/rgb" --server "${addresses[$threads]}" --concurrency 1 --seconds 1 | xargs)"
    done
  done
  for server_pid in "${pids[@]}"; do stop_server; done
}

interfaces() {
  heading "Each interface, size and format"
  need_pictures
  mapfile -t files < <(printf '%s\n' "$work"/pictures/* | sort --version-sort)
  on_one_core nyu "${one_core[@]}" fathom-interfaces "${files[@]}" --unit "$data/nyu/val/rgb" \
    --models "$work/nyu" --work "$work"
}

need_pictures() {
  mapfile -t photos < <(find "$data/as_published/make3d" -name '*.jpg' | sort)
  [[ -f $work/pictures/8160x6120.heic ]] || python_of_peers "$root/bench/pictures.py" "${photos[@]}" --out "$work/pictures"
}

throughput() {
  local images=$data/nyu/val/rgb
  need_model nyu
  load() { fathom load "$images" --server "$server_address" --method "$method" "$@"; }
  for method in fast accurate; do
    heading "$method, 1 worker, with the client on the same one core"
    on_one_core nyu "${one_core[@]}" fathom load "$images" --method "$method" --concurrency 2 --seconds 5
    for workers in 1 2; do
      heading "$method, $workers workers, with the client on the same two cores"
      start_server "$work/server.log" fathom-server --models "$work/nyu" --threads $workers
      load --concurrency $((2 * workers)) --seconds 5 | tee "$work/peak"
      if ((workers == 2)); then
        echo "At 70% of that, with Poisson arrivals:"
        load --rate "$(awk 'NR == 1 { print 0.7 * $6 }' "$work/peak")" --seconds 20
      fi
      stop_server
    done
    rm -rf "$work/depth"
    command time --format 'fathom estimate of the 305: %e s' \
      fathom estimate "$images" --out "$work/depth" --models "$work/nyu" --method "$method" 2>&1 | tail -n 1
  done
}

# Serves the starter on one core, for the Python package. Sets http_address too.
start_starter() {
  "$root/dev" wheel >/dev/null
  start_server "$work/server.log" "${one_core[@]}" fathom-server --http 127.0.0.1:0
  http_address=$(grep -oP 'page at http://\K[^/]+' "$work/server.log")
}

edges() {
  heading "HTTP and Python, with the starter"
  start_starter
  python_of_peers "$root/bench/edges.py" "$data/nyu/val/rgb" --server "$server_address" \
    --http "$http_address" --metrics "$(grep -oP 'metrics at \K\S+' "$work/server.log")"
  echo "server: $(grep VmHWM "/proc/$server_pid/status")"
  stop_server
}

features() {
  heading "Each feature through each interface, with the starter on one core"
  need_pictures
  start_starter
  python_of_peers "$root/bench/features.py" "$work"/pictures/{640x480,4032x3024}.jpg \
    --server "$server_address" --http "$http_address" --work "$work"
  stop_server
}

time_peers() {
  heading "Beside the peers, on one core${FATHOM_ONLY_AVX2:+, with AVX2 alone}"
  start_starter
  python_of_peers "$root/bench/peers.py" "$data/nyu" --work "$work" --server "$server_address" "$@"
  stop_server
}

peers() {
  time_peers --plot "$root/docs/images/accuracy-and-time.png"
  with_only_avx2 time_peers
}

speed() {
  requests
  interfaces
  throughput
  edges
  features
  peers
}
