#!/usr/bin/env bash
# run.sh BIN WORK [IMAGE]: trains on rendered rooms, serves the model, and estimates IMAGE or one
# more room. Prints the path of the result's picture.
set -euo pipefail
# shellcheck source=scripts/server.sh
source "$(dirname "$0")/../scripts/server.sh"
bin=$1
work=$2
image=${3:-$work/new-room/rgb/room09000_000.jpg}

if ! "$bin/fathom" info --models "$work/models" >/dev/null 2>&1; then
  echo "Rendering rooms to learn from ..." >&2
  "$bin/fathom-rooms" --out "$work/rooms" --rooms 40
  "$bin/fathom-rooms" --out "$work/new-room" --rooms 1 --views 1 --first-room 9000
  "$bin/fathom-train" "$work/rooms" --out "$work/models" >&2
fi

start_server "$work/server.log" "$bin/fathom-server" --models "$work/models"
"$bin/fathom" estimate "$image" --out "$work/depth" --server "$server_address" >&2
echo "This model knows only rendered rooms. Train on your own pairs for real scenes." >&2
name=$(basename "$image")
echo "$work/depth/${name%.*}.preview.png"
