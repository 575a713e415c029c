# Only ./dev adapters needs these. On a machine with a CUDA GPU, the solver chooses that build.
name: fathom-adapters
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch>=2.7
  - safetensors
  - pip
  - pip: [opencv-python-headless>=4.11]
