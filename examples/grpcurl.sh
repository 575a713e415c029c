#!/usr/bin/env bash
# grpcurl.sh HOST:PORT IMAGE >depth.png: a colour preview, with nothing but the server's reflection.
set -euo pipefail

echo "{\"image\": \"$(base64 -w0 "$2")\", \"encoding\": \"ENCODING_PREVIEW\"}" |
  grpcurl -plaintext -d @ "$1" fathom.v1.DepthService/EstimateDepth |
  sed -n 's/.*"data": "\(.*\)".*/\1/p' | base64 --decode
