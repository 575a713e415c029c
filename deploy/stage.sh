#!/usr/bin/env bash
# stage.sh BIN ROOT [PROGRAM...]: makes ROOT a whole root file system for the usual programs in BIN, and those named.
set -euo pipefail
bin=$1
root=$2
programs=("$bin"/{fathom,fathom-server,fathom-train})
for name in "${@:3}"; do programs+=("$bin/$name"); done

mkdir -p "$root"/{etc/ssl/certs,usr/{bin,lib,share/fathom}}
ln -s usr/lib "$root/lib"
cp "${programs[@]}" "$root/usr/bin"
# Libraries go where the loader looks last, and the loader where the programs name it.
ldd "${programs[@]}" | awk '$2 == "=>" { print $3 }' | xargs realpath --no-symlinks | sort -u |
  xargs cp --dereference -t "$root/usr/lib"
loader=$(ldd "${programs[0]}" | awk '$1 ~ /ld-linux/ { print $1 }' | tail -n 1)
install -D "$loader" "$root$loader"

cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs"
echo 'fathom:x:65532:65532::/nonexistent:/sbin/nologin' >"$root/etc/passwd"
echo 'fathom:x:65532:' >"$root/etc/group"
cp "$(dirname "$0")"/../{LICENSE,starter/README.md} "$root/usr/share/fathom"
if [[ $(FATHOM_CACHE=$root/usr/share/fathom "$bin/fathom" info) != *Methods:*,\ accurate* ]]; then
  echo "The image needs the starter's backbone." >&2
  exit 1
fi
chmod -R a+rX "$root"
# OpenCV passes EXR and PFM through /tmp. A new volume at /models takes its mode from there.
install -d -m 1777 "$root"/{tmp,models}
