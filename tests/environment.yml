# What tests the HTTP API, the page and the Python package. `./dev test` installs it under .env/.
name: fathom-tests
channels: [conda-forge, nodefaults]
dependencies:
  # The wheel is built with Python 3.12, so a later one shows that it keeps to the stable ABI.
  - python>=3.13
  - numpy
  - pillow
  - pip
  - pytest
  - openapi-spec-validator
  - openssl
  - curl
  # the page; Firefox's package does not name the libraries that it needs
  - firefox
  - alsa-lib
  - dbus
  - gtk3
  - xorg-libx11
  - xorg-libxcb
  - xorg-libxtst
  - geckodriver
  - selenium
  # the examples
  - grpcio
  - grpcio-tools
  - grpcurl
