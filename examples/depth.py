"""python depth.py HOST:PORT IMAGE: depth from a running fathom-server, as a NumPy array.

Needs grpcio, grpcio-tools and numpy.
"""

import sys
from pathlib import Path

import grpc
import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "proto"))
messages, services = grpc.protos_and_services("fathom/v1/depth.proto")

server, image = sys.argv[1:]
with grpc.insecure_channel(server) as channel:
    request = messages.EstimateDepthRequest(image=Path(image).read_bytes())
    reply = services.DepthServiceStub(channel).EstimateDepth(request, timeout=60)

depth = reply.depth
metres = np.frombuffer(depth.data, "<f4").reshape(depth.height, depth.width)
scale = "metric" if reply.scale == messages.SCALE_METRIC else "relative"
print(f"{metres[depth.height // 2, depth.width // 2]:g} m at the centre, {scale}")
