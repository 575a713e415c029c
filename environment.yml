# What builds and tests Fathom. ./dev installs it under .env/.
name: fathom
channels: [conda-forge, nodefaults]
dependencies:
  # toolchain
  - cxx-compiler
  - gxx=15
  - binutils
  - cmake>=3.28
  - ninja
  - ccache
  - pkg-config
  # the service
  - libgrpc=1.80
  - libprotobuf
  - libabseil
  - prometheus-cpp=1.3
  - libboost-devel>=1.86
  # images and numerics
  - libopencv=4.13=headless*
  - eigen=5
  - libhwy=1
  # OpenCV links a BLAS that we never call, and OpenBLAS would start threads in every process.
  - libblas=*=*netlib
  # the backbone's download and checksum
  - libcurl
  - openssl=3
  # formats
  - isa-l
  - lcms2
  - libjpeg-turbo
  - libheif=*=lgpl*
  - libmatio
  - libtiff
  - libwebp-base
  - lz4-c
  - nlohmann_json=3
  - openexr=3
  - yaml-cpp
  - zlib
  - zstd
  # video conversion alone, for this build is GPL
  - ffmpeg=8.1=gpl*
  # command line
  - cli11=2
  - indicators=2
  # the Python package, which also runs on every later Python
  - python=3.12
  - nanobind=2
  - patchelf
  - pyelftools
  - wheel
  # tests and benchmarks
  - gtest
  - time
