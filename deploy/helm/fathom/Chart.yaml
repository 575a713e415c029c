apiVersion: v2
name: fathom
description: Turns one photograph into depth in metres, on a CPU.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0" # For gRPC probes.
