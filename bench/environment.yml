# What runs the peers of docs/benchmarks.md. `./dev bench` installs it under .env/.
name: fathom-peers
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - matplotlib-base
  - onnx
  - onnxruntime
  - pillow
  - pytorch-cpu
  - transformers
  - pip
  - pip: [nncf, opencv-python-headless, openvino, pillow-heif]
