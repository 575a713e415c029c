# What runs the peers of docs/benchmarks.md. `./dev bench peers` installs it under .env/.
name: fathom-peers
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - grpcio
  - onnx
  - onnxruntime
  - pillow
  - pytorch-cpu
  - transformers
