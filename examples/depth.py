"""python depth.py HOST:PORT IMAGE: depth from a running fathom-server, with stock gRPC alone.

Needs grpcio, grpcio-tools and numpy. The `fathom` package does this and more in one call.
"""

import sys
import tempfile
from pathlib import Path

import grpc
import numpy as np

# A client needs only those parts of proto/fathom/v1/depth.proto that it uses.
PROTO = """
syntax = "proto3";
package fathom.v1;
service DepthService { rpc EstimateDepth(EstimateDepthRequest) returns (EstimateDepthResponse); }
message EstimateDepthRequest { bytes image = 1; }
message EstimateDepthResponse { Map depth = 1; Scale scale = 7; }
message Map { int32 width = 1; int32 height = 2; bytes data = 4; }
enum Scale { SCALE_UNSPECIFIED = 0; SCALE_METRIC = 1; SCALE_RELATIVE = 2; }
"""
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "fathom_depth.proto").write_text(PROTO)
    sys.path.append(folder)
    messages, services = grpc.protos_and_services("fathom_depth.proto")

server, image = sys.argv[1:]
with grpc.insecure_channel(server) as channel:
    request = messages.EstimateDepthRequest(image=Path(image).read_bytes())
    reply = services.DepthServiceStub(channel).EstimateDepth(request, timeout=60)

depth = reply.depth
metres = np.frombuffer(depth.data, "<f4").reshape(depth.height, depth.width)
scale = "metric" if reply.scale == messages.SCALE_METRIC else "relative"
print(f"{metres[depth.height // 2, depth.width // 2]:g} m at the centre, {scale}")
