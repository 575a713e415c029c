#!/usr/bin/env bash
# run.sh BIN WORK [IMAGE]: serves the starter model, and estimates IMAGE or a rendered room. Prints
# the path of the result's picture.
set -euo pipefail
# shellcheck source=tools/dev/server.sh
source "$(dirname "$0")/server.sh"
bin=$1
work=$2
image=${3:-$work/room/rgb/room09000_000.jpg}

mkdir -p "$work"
[[ $# -ge 3 ]] || "$bin/fathom-rooms" --out "$work/room" --rooms 1 --views 1 --first-room 9000 --overwrite
"$bin/fathom" info >/dev/null # Fetches the backbone where its progress can be seen.
start_server "$work/server.log" "$bin/fathom-server"
"$bin/fathom" estimate "$image" --out "$work/depth" --overwrite --server "$server_address" >&2
name=$(basename "$image")
echo "$work/depth/${name%.*}.preview.png"
