package:
  name: fathom
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script:
    - cmake -S . -B build-conda -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build build-conda --target install --parallel "$CPU_COUNT"

requirements:
  build:
    - gxx_linux-64 15.*
    - sysroot_linux-64 2.28.*
    - cmake >=3.28
    - ninja
    - pkg-config
  # environment.yml says why each build is the one that it is.
  host:
    - cli11 2.*
    - eigen 5.*
    - ffmpeg 8.1.* gpl*
    - indicators 2.*
    - lcms2
    - libabseil
    - libblas * *netlib
    - libboost-devel >=1.86
    - libcurl
    - libgrpc 1.80.*
    - isa-l
    - libheif * lgpl*
    - libhwy 1.*
    - libjpeg-turbo
    - libmatio
    - libopencv 4.13.* headless*
    - libprotobuf
    - libtiff
    - libwebp-base
    - lz4-c
    - nlohmann_json 3.*
    - openexr 3.*
    - openssl 3.*
    - prometheus-cpp 1.3.*
    - yaml-cpp
    - zlib
    - zstd
  run:
    - ffmpeg * gpl*
    - libopencv * headless*
    # For find_package(fathom).
    - eigen 5.*
    - nlohmann_json 3.*
    - pkg-config
    - zlib

tests:
  - script:
      - fathom-rooms --out room --rooms 1 --views 1
      - fathom estimate room/rgb --out depth --backbone none
      - test -s depth/room00000_000.npy
  - package_contents:
      bin: [fathom, fathom-server, fathom-train, fathom-video]
      files: [lib/cmake/fathom/fathom-config.cmake]

about:
  summary: Depth in metres from one photograph, on a CPU
  # fathom-video links a GPL build of FFmpeg.
  license: Apache-2.0 AND GPL-3.0-or-later
  license_file: LICENSE
