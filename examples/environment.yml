# What runs the examples. `./dev test` installs it under .env/.
name: fathom-examples
channels: [conda-forge, nodefaults]
dependencies:
  - grpcio
  - grpcio-tools
  - grpcurl
  - numpy
