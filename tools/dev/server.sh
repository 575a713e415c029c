# shellcheck shell=bash
# Runs a server for the length of a script.

# start_server LOG COMMAND... starts COMMAND on free ports, and sets $server_pid and $server_address.
start_server() {
  local log=$1
  shift
  : >"$log"
  "$@" --listen 127.0.0.1:0 --metrics 127.0.0.1:0 2>"$log" &
  server_pid=$!
  trap stop_server EXIT
  until server_address=$(grep -oP 'Listening on \K\S+' "$log"); do
    kill -0 "$server_pid" 2>/dev/null || {
      cat "$log" >&2
      return 1
    }
    sleep 0.05
  done
  export server_address
}

stop_server() {
  trap - EXIT
  kill "$server_pid" 2>/dev/null && wait "$server_pid"
}
