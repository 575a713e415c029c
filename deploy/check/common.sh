# shellcheck shell=bash
# A scratch folder, and processes that end with the script.
set -euo pipefail
deploy=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
work=$(mktemp -d)
export deploy work
started=()

finish() {
  local code=$?
  ((code == 0)) || tail -n 5 "$work"/*.log >&2 || true
  ((${#started[@]} == 0)) || kill -KILL "${started[@]}" 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$work"
}
trap finish EXIT

# start NAME COMMAND... logs to $work/NAME.log.
start() {
  "${@:2}" >"$work/$1.log" 2>&1 &
  started+=($!)
}

# Tries a command for up to a minute.
eventually() {
  for _ in {1..240}; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.25
  done
  "$@"
}

# Below the ports that the system hands out.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)); grep -qi ":$(printf %04x $port) " /proc/net/tcp*; do :; done
  echo $port
}
